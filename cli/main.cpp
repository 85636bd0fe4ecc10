#include <span>

#include "cli/drivers/commands.hpp"
#include "cli/help/help.hpp"
#include "cli/output.hpp"
#include "cli/service/commands.hpp"
#include "db/waiting.hpp"
#include "os/spelling.hpp"
#include "os/system.hpp"
#include "os/work_clock.hpp"

namespace clsweep::cli {
namespace {

void announce_wait(const sqlite::LongWait& wait) {
  if (wait.stage != sqlite::LongWait::Stage::started) return WorkClock::of_process().release();
  WorkClock::of_process().hold();  // The wait is no part of a budget.
  warn(fmt::format("{} is locked by another process; waiting up to {:g} s", wait.database,
                   wait.limit_seconds));
}

int run(const Command& command, const std::vector<std::string>& words) {
  const Arguments arguments(command.options, words);
  if (arguments.has("help")) {
    fmt::print("{}", help(command));
    return 0;
  }
  if (command.operands.empty() && !arguments.operands().empty()) {
    throw InputError(
        fmt::format("{} takes no '{}'; see --help", command.name, arguments.operands().front()));
  }
  sqlite::on_long_wait(announce_wait);
  return command.run(arguments);
}

std::vector<Command> all_commands() {
  const std::vector<std::pair<std::string, std::vector<Command>>> groups{
      {"Tune, and see the results",
       {tune_command(), best_command(), explain_command(), bench_command(), verify_command(),
        precompile_command()}},
      {"List what there is", {devices_command(), workloads_command(), families_command()}},
      {"Compare and test drivers",
       {compare_command(), report_command(), doctor_command(), conform_command(),
        reproduce_command(), survey_command()}},
      {"Share results over HTTP",
       {serve_command(), push_command(), pull_command(), sync_command()}},
      {"Manage the database",
       {db_export_command(), db_import_command(), db_merge_command(), db_prune_command()}},
      {"Study the search", {replay_command()}}};
  std::vector<Command> commands;
  for (const auto& [heading, members] : groups) {
    for (Command command : members) {
      command.group = heading;
      command.options.push_back({"json", "", "print JSON"});
      command.options.push_back({"h,help", "", "print the command's help"});
      commands.push_back(std::move(command));
    }
  }
  return commands;
}

const Command& command_named(const std::string& name, const std::vector<Command>& commands) {
  std::vector<std::string_view> names{"help", "--help", "--version"};
  for (const Command& command : commands) {
    if (command.name == name) return command;
    names.emplace_back(command.name);
  }
  const std::string in_group = "db " + name;
  const bool lacks_db = std::ranges::count(names, in_group) > 0;
  throw InputError(
      fmt::format("unknown command '{}'{}", name,
                  did_you_mean(lacks_db ? in_group : name, names, "; see clsweep --help")));
}

int dispatch(std::span<char*> words) {
  const std::vector<Command> commands = all_commands();
  const auto take = [&](std::string_view word) {
    const bool is_next = !words.empty() && words.front() == word;
    if (is_next) words = words.subspan(1);
    return is_next;
  };
  bool wants_help = take("help");
  const std::string prefix = take("db") ? "db " : "";
  wants_help = take("help") || wants_help;
  const std::string word = words.empty() ? "" : words[0];
  if (word == "--version") {
    fmt::print("clsweep {}\n", CLSWEEP_VERSION);
    return 0;
  }
  if (word == "--man-page") {
    fmt::print("{}", man_page(commands));
    return 0;
  }
  if (word == "--complete") {
    fmt::print("{}", completions(commands, {words.begin() + 1, words.end()}));
    return 0;
  }
  if (word.empty() || word == "--help" || word == "-h") {
    const bool was_asked = wants_help || !word.empty();
    fmt::print(was_asked ? stdout : stderr, "{}", overview(commands, prefix));
    return was_asked ? 0 : 2;
  }
  const Command& command = command_named(prefix + word, commands);
  if (wants_help) return run(command, {"--help"});
  return run(command, {words.begin() + 1, words.end()});
}

}  // namespace
}  // namespace clsweep::cli

int main(int argc, char** argv) {
  clsweep::os::prepare_terminal();
  try {
    const int status = clsweep::cli::dispatch(std::span(argv, argc).subspan(1));
    if (std::fflush(stdout) != 0)
      throw std::system_error(errno, std::generic_category(), "cannot write the output");
    return status;
  } catch (const std::bad_alloc&) {
    std::fputs("clsweep: out of memory; an input may be too large for this machine\n", stderr);
    return 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "clsweep: %s\n", error.what());
    return dynamic_cast<const clsweep::InputError*>(&error) != nullptr ? 2 : 1;
  }
}
