#pragma once

#include "cli/arguments.hpp"

namespace clsweep::cli {

struct Command {
  std::string name;
  std::string operands;  // as the help shows them; empty if it takes none
  std::string summary;
  std::string example;
  std::vector<Option> options;  // --json and --help come on top
  int (*run)(const Arguments&);
  std::string group;  // its heading in the help
};

Command tune_command();
Command best_command();
Command explain_command();
Command families_command();
Command bench_command();
Command verify_command();
Command conform_command();
Command workloads_command();
Command replay_command();
Command precompile_command();
Command db_export_command();
Command db_import_command();
Command db_merge_command();
Command db_prune_command();

}  // namespace clsweep::cli
