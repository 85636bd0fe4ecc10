#include <span>

#include "cli/drivers/commands.hpp"
#include "cli/service/commands.hpp"
#include "cli/shared.hpp"
#include "reports/table.hpp"

namespace clsweep::cli {
namespace {

std::string overview(const std::vector<Command>& commands, const std::string& prefix) {
  Table table({"Commands:", ""});
  for (const Command& command : commands) {
    if (command.name.starts_with(prefix)) table.add({"  " + command.name, command.summary});
  }
  return fmt::format(
      "clsweep finds the fastest correct OpenCL kernel for each problem on each device.\n\n"
      "Usage: clsweep COMMAND [OPTIONS]\n\n{}\nStart with: clsweep tune\n"
      "More: clsweep COMMAND --help\n",
      table.text());
}

std::string help(const Command& command) {
  Table table({"Options:", ""});
  for (const auto& [name, value, text] : command.options) {
    const std::string forms =
        contains(name, ",") ? fmt::format("-{}, --{}", name[0], name.substr(2)) : "--" + name;
    table.add({fmt::format("  {} {}", forms, value), text});
  }
  const std::string notation =
      "\nA problem is 'gemm m=M n=N k=K', and may add: batch=N, type=f32|f64|f16|bf16|tf32|i8,\n"
      "out=i32|i8, layout=row|col, ta=1, tb=1, bias=1|m, act=relu|relu6|tanh|sigmoid|gelu,\n"
      "count=N, name=WORD.\nOr it is 'conv n=N c=C h=H w=W k=K r=R s=S', and may add: stride, pad, "
      "dilation, groups,\n"
      "layout=nchw|nhwc, pass=fwd|bwd-data|bwd-filter|all, type=f32|f16|bf16, bias=1, act, count, "
      "name.\n";
  return fmt::format("Usage: clsweep {} [OPTIONS] {}\n\n{}\n\n{}{}\nExample: clsweep {} {}\n",
                     command.name, command.operands, command.summary, table.text(),
                     contains(command.operands, "PROBLEM") ? notation : "", command.name,
                     command.example);
}

int run(Command command, const std::vector<std::string>& words) {
  command.options.push_back({"json", "", "print JSON"});
  command.options.push_back({"h,help", "", "print this"});
  const Arguments arguments(command.options, words);
  if (arguments.has("help")) {
    fmt::print("{}", help(command));
    return 0;
  }
  if (command.operands.empty() && !arguments.operands().empty()) {
    throw InputError(
        fmt::format("{} takes no '{}'; see --help", command.name, arguments.operands().front()));
  }
  return command.run(arguments);
}

std::vector<Command> all_commands() {
  std::vector<Command> commands{tune_command(),   best_command(),    bench_command(),
                                verify_command(), conform_command(), workloads_command(),
                                replay_command()};
  for (const auto& group :
       {driver_commands(),
        service_commands(),
        {db_export_command(), db_import_command(), db_merge_command(), db_prune_command()}}) {
    commands.insert(commands.end(), group.begin(), group.end());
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
  try {
    const int status = clsweep::cli::dispatch(std::span(argv, argc).subspan(1));
    if (std::fflush(stdout) != 0)
      throw std::system_error(errno, std::generic_category(), "cannot write the output");
    return status;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "clsweep: %s\n", error.what());
    return dynamic_cast<const clsweep::InputError*>(&error) != nullptr ? 2 : 1;
  }
}
