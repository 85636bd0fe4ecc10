#include "tuner/workloads/workloads.hpp"

#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>
#include <map>
#include <sstream>

#include "os/error.hpp"
#include "tuner/input_file.hpp"

namespace clsweep {
namespace {

constexpr std::size_t max_workload_bytes = 16 << 20;

}  // namespace

Workload load_workload(const std::string& name_or_path) {
  const std::string name = lower_case(name_or_path);
  if (std::ranges::count(built_in_workloads, name, &BuiltInWorkload::name) > 0) {
    return parse_workload(std::string(workload_file("workloads/" + name + ".txt")), name);
  }
  if (std::error_code unreachable; !fs::exists(name_or_path, unreachable)) {
    throw InputError(fmt::format(
        "'{}' is neither a file nor a built-in workload; clsweep workloads lists those", name_or_path));
  }
  return parse_workload(read_input_file(name_or_path, max_workload_bytes), name_or_path);
}

Workload parse_workload(const std::string& text, const std::string& source) {
  Workload workload;
  // A bare carriage return would otherwise let a comment swallow the problems after it.
  std::istringstream lines(boost::replace_all_copy(boost::replace_all_copy(text, "\r\n", "\n"), "\r", "\n"));
  std::string line;
  for (int number = 1; std::getline(lines, line); ++number) {
    line = line.substr(0, line.find('#'));
    if (line.find_first_not_of(" \t,;") == std::string::npos) continue;
    try {
      workload.push_back(parse_entry(line));
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}:{}: {}", source, number, error.what()));
    }
  }
  if (workload.empty()) throw InputError(fmt::format("{} holds no problem", source));
  return workload;
}

Workload without_repeats(const Workload& workload) {
  Workload joined;
  std::map<Problem, std::size_t> places;
  for (const WorkloadEntry& entry : workload) {
    const auto [place, is_new] = places.emplace(entry.problem, joined.size());
    if (is_new) {
      joined.push_back(entry);
    } else {
      joined[place->second].count += entry.count;
    }
  }
  return joined;
}

Workload starter_workload(const Device& device) {
  const std::int64_t large = device.shares_host() ? 1024 : 4096;
  Workload workload{{.problem = {.m = large, .n = large, .k = large}},
                    {.problem = {.m = large / 4, .n = large / 4, .k = large / 4}},
                    {.problem = {.m = 64, .n = large, .k = large, .b_transposed = true}},
                    {.problem = {.m = 1, .n = large, .k = large, .b_transposed = true}}};
  return workload;
}

}  // namespace clsweep
