// run-dxil FOLDER FAMILY PROBLEM NAME=VALUE... runs one config's plan for OpenCLOn12, and judges
// the output as a sweep would. FOLDER holds each launch's DXIL, built for the CPU as KEY.KERNEL.so.
#include <dlfcn.h>
#include <fmt/core.h>

#include <cstring>
#include <list>

#include "checking/case.hpp"
#include "checking/numbers.hpp"
#include "checking/reference.hpp"
#include "kernels/notation.hpp"
#include "tests/compilers/changes.hpp"
#include "tests/compilers/devices.hpp"
#include "tests/compilers/dxil_machine.h"

namespace clsweep {
namespace {

using Bytes = std::vector<std::byte>;
constexpr std::int64_t guard_bytes = 256;

class Machine {
 public:
  Machine(std::string folder, const Case& subject, const Reference& reference)
      : folder_(std::move(folder)), reference_(reference) {
    for (const Role role : tensor_roles) {
      if (tensor(subject.problem, role).count > 0) buffers[role] = reference.contents(role);
      guard(buffers[role], std::ssize(buffers[role]));
    }
  }

  void run(const Plan& plan) {
    buffers[Role::scratch].clear();
    guard(buffers[Role::scratch], plan.scratch_bytes);
    for (const Launch& launch : plan.launches) {
      std::vector<DxilArgument> arguments;
      arguments.reserve(launch.arguments.size());
      for (const Argument& argument : launch.arguments)
        arguments.push_back(std::visit([&](auto value) { return bind(value, plan); }, argument));
      dispatch_of(launch)(static_cast<unsigned>(launch.groups),
                          static_cast<unsigned>(launch.group_size), arguments.data(),
                          arguments.size());
    }
  }

  std::map<Role, Bytes> buffers;

 private:
  void guard(Bytes& buffer, std::int64_t bytes) const {
    buffer.resize(round_up(bytes, 4) + guard_bytes, reference_.poison());
  }

  [[nodiscard]] decltype(&dispatch) dispatch_of(const Launch& launch) const {
    const std::string path =
        fmt::format("{}/{}.{}.so", folder_, launch.program.key(), launch.kernel);
    void* const library = dlopen(path.c_str(), RTLD_NOW);
    if (library == nullptr) throw std::runtime_error("cannot load " + path);
    return reinterpret_cast<decltype(&dispatch)>(dlsym(library, "dispatch"));
  }

  template <typename Value>
  DxilArgument bind(Value value, const Plan& plan) {
    if constexpr (std::is_same_v<Value, Role>) {
      return {buffers[value].data(), buffers[value].size(), 1};
    } else if constexpr (std::is_same_v<Value, OffsetOf>) {
      return bind(value.skipped, plan);
    } else if constexpr (std::is_same_v<Value, Scalar>) {
      const std::array all{reference_.alpha(), reference_.beta(), Reference::slope, 0.0, 1.0};
      Bytes& bytes = values_.emplace_back(size_of(plan.scalar_type));
      encode(plan.scalar_type, all.at(static_cast<std::size_t>(value)), bytes.data());
      return {bytes.data(), bytes.size(), 0};
    } else if constexpr (std::is_integral_v<Value> || std::is_same_v<Value, Quad>) {
      Bytes& bytes = values_.emplace_back(sizeof value);
      std::memcpy(bytes.data(), &value, sizeof value);
      return {bytes.data(), bytes.size(), 0};
    } else {
      throw std::runtime_error("a launch has a kind of argument that run-dxil cannot pass");
    }
  }

  std::string folder_;
  const Reference& reference_;
  std::list<Bytes> values_;
};

void check(const std::string& folder, const Case& subject, const Family& family,
           const Device& device, Inputs inputs) {
  const auto reference =
      make_reference(subject.problem, subject.call, inputs, {.accumulates = subject.accumulates});
  Machine machine(folder, subject, *reference);
  if (const auto before = subject.preparation(family, device)) {
    machine.run(before->plan);
    machine.buffers[constant_of(subject.problem).value()] = machine.buffers[Role::scratch];
  }
  machine.run(subject.plan(family, device));
  const Verdict verdict = reference->judge(machine.buffers[Role::c], family.sums_directly());
  if (!verdict.fault.empty()) throw std::runtime_error(to_string(subject) + ": " + verdict.fault);
}

void check_all(const std::vector<std::string>& words) {
  const Family* family = words.size() < 3 ? nullptr : find_family(built_in_families(), words[1]);
  if (family == nullptr) throw std::runtime_error("usage: FOLDER FAMILY PROBLEM NAME=VALUE...");
  const Device device = described_device("openclon12");
  const Case subject =
      dense_case(parse_problem(words[2]), words[1], changed({}, std::span(words).subspan(3)));
  check(words[0], subject, *family, device, Inputs::real);
  // With a beta too, unless that takes other programs.
  Case adding = subject;
  adding.accumulates = true;
  adding.accumulates =
      programs_of(adding, *family, device) == programs_of(subject, *family, device);
  check(words[0], adding, *family, device, Inputs::integer);
}

}  // namespace
}  // namespace clsweep

int main(int argc, char** argv) try {
  clsweep::check_all({argv + 1, argv + argc});
} catch (const std::exception& error) {
  std::fprintf(stderr, "run-dxil: %s\n", error.what());
  return 1;
}
