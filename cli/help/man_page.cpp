#include <fmt/core.h>

#include "cli/help/help.hpp"

namespace clsweep::cli {
namespace {

constexpr auto variables = std::to_array<std::array<std::string_view, 2>>({
    {"CLSWEEP_DB", "The database. The default is in the user's data folder."},
    {"CLSWEEP_DB_WAIT", "How long to wait for a locked database; 30s by default."},
    {"CLSWEEP_CACHE", "The folder of built programs. The default is in the user's cache folder."},
    {"CLSWEEP_CACHE_LIMIT", "The most that those programs may take."},
    {"CLSWEEP_LOCK_WAIT",
     "How long to wait for a device that another process holds. The default is 3m."},
    {"CLSWEEP_LOCKS",
     "A folder for the devices' locks, in place of the one that the machine shares."},
    {"CLSWEEP_TOKEN", "The secret that the daemon asks for, and that its clients send."},
    {"CLSWEEP_SERVER", "The URL of the daemon that the libraries ask for configs."},
    {"CLSWEEP_SERVER_TIMEOUT_MS", "How long they wait for its answer."},
    {"CLSWEEP_RECORD",
     "A file to which the libraries write what an application ran, as a workload."},
    {"CLSWEEP_VERBOSE", "If 1, the libraries log each new problem, and the kernel that serves it."},
    {"OCL_ICD_VENDORS, OCL_ICD_FILENAMES", "Where the OpenCL drivers are."},
});

// Lines that roff prints as they stand.
std::string roff(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (letter == '.' && (escaped.empty() || escaped.back() == '\n')) escaped += "\\&";
    if (letter == '\\') {
      escaped += "\\e";
    } else if (letter == '-') {
      escaped += "\\-";
    } else if (letter == '\'') {
      escaped += "\\(aq";
    } else {
      escaped += letter;
    }
  }
  return escaped.ends_with('\n') ? escaped : escaped + '\n';
}

std::string item(std::string_view term, std::string_view meaning) {
  return ".TP\n.B " + roff(term) + roff(meaning);
}

std::string section(const Command& command) {
  std::string text =
      fmt::format(".SS {}{}", roff(command.name + ' ' + command.operands), roff(command.summary));
  for (const Option& option : command.options) text += item(synopsis(option), option.help);
  return text + ".PP\nExample:\n.B " + roff("clsweep " + command.name + ' ' + command.example);
}

}  // namespace

std::string man_page(const std::vector<Command>& commands) {
  std::string text = fmt::format(
      ".TH CLSWEEP 1 \"\" \"clsweep {}\"\n.nh\n.ad l\n"
      ".SH NAME\nclsweep \\- tune GEMM and convolution kernels for OpenCL devices\n"
      ".SH SYNOPSIS\n.B clsweep\n.I COMMAND\n.RI [ OPTIONS ]\n"
      ".SH DESCRIPTION\n{}It keeps the results in SQLite, where libclsweep finds them.\n"
      ".SH PROBLEMS\n{}.SH COMMANDS\n",
      CLSWEEP_VERSION, roff(purpose), roff(notation_help()));
  for (const Command& command : commands) text += section(command);
  text += ".SH ENVIRONMENT\n";
  for (const auto& [name, meaning] : variables) text += item(name, meaning);
  return text +
         ".SH EXIT STATUS\n0, or 1 if the work failed, or 2 for bad usage or input.\n"
         ".SH SEE ALSO\nThe manual, in\n.I share/doc/clsweep\nunder the installation's prefix.\n";
}

}  // namespace clsweep::cli
