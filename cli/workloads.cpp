#include <utility>

#include "cli/options/problems.hpp"
#include "cli/output.hpp"
#include "kernels/fold.hpp"
#include "reports/table.hpp"

namespace clsweep::cli {
namespace {

void list_built_in(const Arguments& arguments) {
  Table table({"name", ">problems", ">batch", "description"});
  json::array data;
  for (const auto& [name, description, batch, layers, length] : built_in_workloads()) {
    const std::size_t count = load_workload(std::string(name)).size();
    table.add({std::string(name), std::to_string(count), std::to_string(batch),
               std::string(description)});
    data.emplace_back(json::object{
        {"name", name}, {"problems", count}, {"batch", batch}, {"description", description}});
  }
  print(arguments, data, fitted(table));
}

int run_workloads(const Arguments& arguments) {
  if (arguments.operands().empty()) {
    warn_of_idle(arguments, {"batch", "dim", "training", "fold"}, "no workload is named");
    list_built_in(arguments);
    return 0;
  }
  std::string text;
  json::array data;
  Workload workload = load_workloads(arguments, arguments.operands());
  if (arguments.has("fold")) {
    const std::size_t unfolded = workload.size();
    for (Folded& folded : fold(without_repeats(std::exchange(workload, {}))))
      workload.push_back(std::move(folded.entry));
    if (workload.size() == unfolded)
      warn_of_idle(arguments, {"fold"},
                   "no problems differ in just one or two sizes, with six values each");
  }
  for (const WorkloadEntry& entry : workload) {
    text += to_string(entry) + '\n';
    data.emplace_back(
        json::object{{"problem", to_string(entry.range())},
                     {"count", entry.count},
                     {"name", entry.name.empty() ? json::value() : json::value(entry.name)}});
  }
  print(arguments, data, text);
  return 0;
}

}  // namespace

Command workloads_command() {
  return {"workloads",
          "[FILE|NAME]",
          "List the built-in workloads, or print the problems of one, a file or a model.",
          "resnet18 --batch 8 --training",
          {batch_option,
           dimension_option,
           training_option,
           {"fold", "", "join those that differ in one or two sizes into ranges"}},
          run_workloads};
}

}  // namespace clsweep::cli
