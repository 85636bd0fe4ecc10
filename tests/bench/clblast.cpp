#include <clblast.h>

#include <sstream>

#include "os/files.hpp"
#include "tests/bench/operands.hpp"
#include "wire/json.hpp"
#include "workloads/input_file.hpp"

namespace clsweep::bench {
namespace {

// By the name of a kernel in CLBlast's database.
using Parameters = std::map<std::string, std::unordered_map<std::string, std::size_t>>;

const std::map<std::string, std::string> kernels_by_tuned_name{
    {"Xgemm", "Xgemm"},
    {"XgemmDirectTN", "XgemmDirect"},
    {"CopyMatrixFast", "Copy"},
    {"CopyPadMatrix", "Pad"},
    {"TransposeMatrixFast", "Transpose"},
    {"TransposePadMatrix", "Padtranspose"},
    {"gemm_kernel_selection", "GemmRoutine"}};

void check(clblast::StatusCode status) { opencl::check(static_cast<cl_int>(status), "CLBlast"); }

cl_device_id device_of(cl_command_queue queue) {
  return opencl::info<cl_device_id>("clGetCommandQueueInfo", clGetCommandQueueInfo, queue,
                                    cl_command_queue_info{CL_QUEUE_DEVICE});
}

// CLBlast has one set of parameters for the whole process.
void apply(const Parameters& parameters, cl_command_queue queue) {
  static const Parameters* applied = nullptr;
  if (std::exchange(applied, &parameters) == &parameters) return;
  for (const auto& [kernel, values] : parameters)
    check(
        clblast::OverrideParameters(device_of(queue), kernel, clblast::Precision::kSingle, values));
}

const Parameters& shipped_parameters(cl_command_queue queue) {
  static Parameters shipped;
  for (const auto& [tuned_name, kernel] : kernels_by_tuned_name) {
    if (!shipped.contains(kernel))
      check(clblast::RetrieveParameters(device_of(queue), kernel, clblast::Precision::kSingle,
                                        shipped[kernel]));
  }
  return shipped;
}

// Each is a kernel, and its parameters as NAME=VALUE.
std::set<std::pair<std::string, std::string>> winners_in(const fs::path& folder) {
  std::set<std::pair<std::string, std::string>> winners;
  for (const auto& file : fs::recursive_directory_iterator(folder)) {
    if (file.path().extension() != ".json") continue;
    const json::value result = parse_json(read_input_file(file.path(), 64 << 20));
    winners.emplace(kernels_by_tuned_name.at(result.at("best_kernel").as_string().c_str()),
                    result.at("best_parameters").as_string());
  }
  return winners;
}

// Each product kernel that a tuner chose is a candidate for every size, beside the tuned copying
// kernels. That is more than one build of CLBlast can hold.
std::vector<Parameters> tuned_parameters(const Parameters& shipped, const fs::path& folder) {
  const auto with = [](Parameters parameters, const std::string& kernel, const std::string& text) {
    std::istringstream words(text);
    for (std::string name; std::getline(words >> std::ws, name, '=');)
      words >> parameters[kernel][name];
    return parameters;
  };
  const auto winners = winners_in(folder);
  Parameters copying = shipped;
  for (const auto& [kernel, text] : winners) {
    if (!kernel.starts_with("Xgemm")) copying = with(copying, kernel, text);
  }
  std::vector<Parameters> candidates{shipped};
  for (const auto& [kernel, text] : winners) {
    if (!kernel.starts_with("Xgemm")) continue;
    candidates.push_back(with(copying, kernel, text));
    candidates.back()["GemmRoutine"]["XGEMM_MIN_INDIRECT_SIZE"] = kernel == "Xgemm" ? 0 : 1 << 20;
  }
  return candidates;
}

Prepared prepare(cl_command_queue queue, const Gemm& given, const Reference& reference,
                 const Parameters& parameters) {
  constexpr auto layout = clblast::Layout::kRowMajor;
  const RowMajor view(given);
  const Gemm& p = view.problem;
  const Placement a = view.call[Role::a];
  const Placement b = view.call[Role::b];
  const Placement c = view.call[Role::c];
  const auto ta = p.a_transposed ? clblast::Transpose::kYes : clblast::Transpose::kNo;
  const auto tb = p.b_transposed ? clblast::Transpose::kYes : clblast::Transpose::kNo;
  const auto data = std::make_shared<DeviceOperands>(queue, reference);

  // At its best: without this it allocates in every call.
  std::size_t scratch_bytes = 0;
  apply(parameters, queue);
  check(clblast::GemmTempBufferSize<float>(layout, ta, tb, p.m, p.n, p.k, 0, a.ld, 0, b.ld, 0, c.ld,
                                           &queue, scratch_bytes));
  const auto scratch =
      std::make_shared<opencl::Buffer>(opencl::create_buffer(context_of(queue), scratch_bytes));
  return data->with([=, &parameters]() mutable {
    const DeviceOperands& x = *data;
    apply(parameters, queue);
    check(p.batch == 1
              ? clblast::Gemm<float>(layout, ta, tb, p.m, p.n, p.k, 1, x[view.a], 0, a.ld,
                                     x[view.b], 0, b.ld, 0, x[Role::c], 0, c.ld, &queue, nullptr,
                                     scratch->get())
              : clblast::GemmStridedBatched<float>(layout, ta, tb, p.m, p.n, p.k, 1, x[view.a], 0,
                                                   a.ld, a.stride, x[view.b], 0, b.ld, b.stride, 0,
                                                   x[Role::c], 0, c.ld, c.stride, p.batch, &queue));
  });
}

}  // namespace

Contender clblast_contender(cl_command_queue queue, const std::optional<std::string>& tuned) {
  const Parameters& shipped = shipped_parameters(queue);
  const auto candidates = std::make_shared<const std::vector<Parameters>>(
      tuned ? tuned_parameters(shipped, *tuned) : std::vector{shipped});
  return {tuned ? "CLBlast tuned" : "CLBlast", fs::path(CLBLAST_FILE).filename().string(),
          [=](const Gemm& problem, const Reference& reference) {
            Ways ways;
            for (const Parameters& parameters : *candidates) {
              if (problem.type == Type::f32)
                ways.push_back(prepare(queue, problem, reference, parameters));
            }
            return ways;
          }};
}

}  // namespace clsweep::bench
