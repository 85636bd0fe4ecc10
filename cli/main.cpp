#include <span>

#include "cli/drivers/commands.hpp"
#include "cli/help/help.hpp"
#include "cli/output.hpp"
#include "cli/service/commands.hpp"
#include "db/waiting.hpp"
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
  std::vector<Command> commands{tune_command(),   best_command(),      bench_command(),
                                verify_command(), conform_command(),   workloads_command(),
                                replay_command(), precompile_command()};
  for (const auto& group :
       {driver_commands(),
        service_commands(),
        {db_export_command(), db_import_command(), db_merge_command(), db_prune_command()}}) {
    commands.insert(commands.end(), group.begin(), group.end());
  }
  for (Command& command : commands) {
    command.options.push_back({"json", "", "print JSON"});
    command.options.push_back({"h,help", "", "print the command's help"});
  }
  return commands;
}

int dispatch(std::span<char*> words) {
  const std::vector<Command> commands = all_commands();
  const std::string prefix = !words.empty() && std::string_view(words[0]) == "db" ? "db " : "";
  if (!prefix.empty()) words = words.subspan(1);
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
  if (word.empty() || word == "--help" || word == "-h" || word == "help") {
    fmt::print(word.empty() ? stderr : stdout, "{}", overview(commands, prefix));
    return word.empty() ? 2 : 0;
  }
  const auto command = std::ranges::find(commands, prefix + word, &Command::name);
  if (command == commands.end()) {
    throw InputError(fmt::format("unknown command '{}{}'; see clsweep --help", prefix, word));
  }
  return run(*command, {words.begin() + 1, words.end()});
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
