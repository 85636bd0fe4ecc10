#pragma once

#include "cli/command.hpp"
#include "db/store.hpp"

namespace clsweep::cli {

inline const Option database_option{"db", "FILE",
                                    "the database (default: CLSWEEP_DB, or your data folder)"};

fs::path database_path(const Arguments& arguments);

}  // namespace clsweep::cli
