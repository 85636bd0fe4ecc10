#include <iostream>

#include "cli/options/database.hpp"
#include "cli/output.hpp"
#include "cli/service/remote.hpp"
#include "db/intake.hpp"
#include "db/staging.hpp"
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
    filter.problem = to_string(parse_range(*problem));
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

// `feed` runs once every source has been read through, so that a bad one stores nothing.
int take_in(const Arguments& arguments, const std::function<void(Intake&)>& feed) {
  Store store = Store::for_writing(database_path(arguments));
  Intake intake(store, built_in_families());
  feed(intake);
  const Counts counts = intake.finish();
  if (counts.set_aside > 0) warn(intake.note_on_set_aside());
  return print_counts(arguments, "Added or updated", counts);
}

int run_import(const Arguments& arguments) {
  const auto& paths = files(arguments);
  Staging staging;
  try {
    for (const std::string& path : paths) {
      InputFile file(path_of(path), max_export_bytes);
      staging.add(path, [&] { return file.read(); });
    }
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}. Nothing was imported", error.what()));
  }
  return take_in(arguments, [&](Intake& intake) {
    staging.each_record([&](AnyRecord record) { intake.add(std::move(record)); });
  });
}

int run_merge(const Arguments& arguments) {
  std::vector<Store> sources;
  for (const std::string& path : files(arguments)) {
    sources.push_back(Store::for_reading(existing(path_of(path))));
    each_record(sources.back(), [](const AnyRecord&) {});
  }
  return take_in(arguments, [&](Intake& intake) {
    for (const Store& source : sources)
      each_record(source, [&](AnyRecord record) { intake.add(std::move(record)); });
  });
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
