// dump-defaults FOLDER DEVICE WHOSE [NAME=VALUE...] writes the programs that a described device
// would run for the problems or workloads on standard input, one to a line. WHOSE is
//
//   untuned   what the library picks with an empty database
//   proved    what it picks once matrix units are proved, where that uses them
//   every     each family's default
//   a family  its default, with those values changed
//
// It prints a line for each launch. With no arguments, it lists the families, and whether each is
// portable.
#include <fmt/core.h>

#include <fstream>
#include <iostream>

#include "db/ranking.hpp"
#include "db/serving.hpp"
#include "tests/compilers/changes.hpp"
#include "tests/compilers/devices.hpp"
#include "workloads/workloads.hpp"

namespace clsweep {
namespace {

std::vector<Choice> choices_of(const std::string& whose, const Problem& problem,
                               const Device& device) {
  if (whose == "untuned") {
    static const Store store = Store::empty();
    const auto ranked = rank(store, built_in_families(), device, problem).choices;
    return {first_that_accepts(ranked, problem, dense_call(problem), device).choice};
  }
  std::vector<Choice> choices;
  for (const auto& [family, offer] : offers_for(built_in_families(), problem, device)) {
    const Choice choice{.family = family->name(), .config = offer.default_config};
    if (whose == "proved" && may_be_default(*family, device, true))
      return family->portable() ? choices : std::vector{choice};
    if (whose == "every" || whose == family->name()) choices.push_back(choice);
  }
  return choices;
}

std::vector<Launch> launches_of(const Choice& choice, const Problem& problem,
                                const Device& device) {
  const auto before = preparation_of(choice, problem, dense_call(problem), device);
  const Call call = before ? before->call : dense_call(problem);
  const Family& family = *find_family(built_in_families(), choice.family);
  auto launches = family.plan(problem, call, device, choice.config).launches;
  if (before) std::ranges::copy(before->plan.launches, std::back_inserter(launches));
  return launches;
}

void dump(const std::vector<std::string>& words) {
  if (words.size() < 3)
    throw std::runtime_error("usage: dump-defaults FOLDER DEVICE WHOSE [NAME=VALUE...]");
  const Device device = described_device(words[1]);
  for (std::string line; std::getline(std::cin, line);) {
    const Workload workload = contains(line, "=") ? parse_entries(line) : load_workload(line);
    for (const WorkloadEntry& entry : with_ranges_sampled(workload)) {
      for (Choice choice : choices_of(words[2], entry.problem, device)) {
        choice.config = changed(choice.config, std::span(words).subspan(3));
        for (const Launch& launch : launches_of(choice, entry.problem, device)) {
          const fs::path file = fs::path(words[0]) / (launch.program.key() + ".cl");
          if (!fs::exists(file)) std::ofstream(file) << launch.program.text;
          fmt::print("{}\t{}\t{}\t{}\t{}\t{}\t{}\n", file.string(), launch.kernel,
                     launch.group_size, build_options(launch.program), choice.family,
                     to_string(choice.config), to_string(entry.problem));
        }
      }
    }
  }
}

}  // namespace
}  // namespace clsweep

int main(int argc, char** argv) try {
  if (argc > 1) {
    clsweep::dump({argv + 1, argv + argc});
  } else {
    for (const auto& family : clsweep::built_in_families())
      fmt::print("{} {}\n", family->name(), family->portable());
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "dump-defaults: %s\n", error.what());
  return 1;
}
