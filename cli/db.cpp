#include <iostream>

#include "cli/options/database.hpp"
#include "cli/output.hpp"
#include "cli/service/remote.hpp"
#include "db/exchange.hpp"
#include "os/clock.hpp"
#include "os/paths.hpp"
#include "workloads/input_file.hpp"

namespace clsweep::cli {
namespace {

enum class ExportFormat : std::uint8_t { json, t4 };
constexpr Names<ExportFormat, 2> export_formats{{"json", "t4"}};

const Option host_option{"host", "NAME", "only records measured on this host"};

int print_counts(const Arguments& arguments, std::string_view verb, const Counts& counts) {
  print(arguments, to_json(counts), fmt::format("{} {}\n", verb, to_string(counts)));
  return 0;
}

fs::path existing(const fs::path& path) {
  if (!fs::exists(path)) throw InputError(fmt::format("there is no database {}", path.string()));
  return path;
}

const std::vector<std::string>& files(const Arguments& arguments) {
  if (arguments.operands().empty()) throw InputError("name a file; see --help");
  return arguments.operands();
}

int run_export(const Arguments& arguments) {
  const fs::path database = existing(database_path(arguments));
  const Store store = Store::for_reading(database);
  Filter filter{.target = arguments.text("target"), .host = arguments.text("host")};
  if (const auto problem = arguments.text("problem"))
    filter.problem = to_string(parse_problem(*problem));
  const auto write =
      arguments.choice("format", export_formats) == ExportFormat::t4 ? export_t4 : export_json;
  auto paths = arguments.operands();
  if (const auto output = arguments.text("output")) paths.push_back(*output);
  if (paths.size() > 1) throw InputError("name one file to write");
  if (paths.empty() || paths.front() == "-") {
    write(store, filter, std::cout);
    if (!std::cout.flush()) throw std::runtime_error("cannot write the output");
    return 0;
  }
  const fs::path path = path_of(paths.front());
  if (fs::exists(path) && (!fs::is_regular_file(path) || fs::equivalent(path, database))) {
    throw InputError(fmt::format("{} is the database itself, or not a file", path.string()));
  }
  Counts counts;
  replace_file(path, [&](std::ostream& out) { counts = write(store, filter, out); });
  return print_counts(arguments, "Exported", counts);
}

int run_import(const Arguments& arguments) {
  std::vector<Export> exports;
  for (const std::string& path : files(arguments)) {
    const std::string text = read_input_file(path_of(path), max_export_bytes);
    try {
      exports.push_back(parse_export(text));
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}. Nothing was imported", path, error.what()));
    }
  }
  Store store = Store::for_writing(database_path(arguments));
  Counts counts;
  for (const Export& contents : exports) counts += merge(store, contents);
  return print_counts(arguments, "Added or updated", counts);
}

int run_merge(const Arguments& arguments) {
  std::vector<Store> sources;
  for (const std::string& path : files(arguments))
    sources.push_back(Store::for_reading(existing(path_of(path))));
  Store store = Store::for_writing(database_path(arguments));
  Counts counts;
  for (const Store& source : sources) counts += merge(store, source);
  return print_counts(arguments, "Added or updated", counts);
}

int run_prune(const Arguments& arguments) {
  Filter filter{.target = arguments.text("target"), .host = arguments.text("host")};
  if (const auto age = arguments.seconds("older-than"))
    filter.before = unix_time() - static_cast<std::int64_t>(*age);
  if (!filter.target && !filter.host && !filter.before) {
    throw InputError("say what to remove, with --target, --host or --older-than");
  }
  return print_counts(arguments, "Removed",
                      Store::for_writing(existing(database_path(arguments))).prune(filter));
}

}  // namespace

Command db_export_command() {
  return {"db export",
          "[FILE]",
          "Write the database's records to a file, or to standard output.",
          "results.json",
          {database_option,
           {"o,output", "FILE", "the same as naming FILE"},
           {"format", "NAME", "json (default), or t4 for the trials alone"},
           target_option,
           host_option,
           {"problem", "PROBLEM", "only records of this problem"}},
          run_export};
}

Command db_import_command() {
  return {"db import",    "FILE...",         "Add the records of exports to the database.",
          "results.json", {database_option}, run_import};
}

Command db_merge_command() {
  return {"db merge",  "DATABASE...",     "Add the records of other databases to the database.",
          "laptop.db", {database_option}, run_merge};
}

Command db_prune_command() {
  return {"db prune",
          "",
          "Remove the records that meet every condition given.",
          "--older-than 90d",
          {database_option,
           target_option,
           host_option,
           {"older-than", "TIME", "only records older than this, such as 90d"}},
          run_prune};
}

}  // namespace clsweep::cli
