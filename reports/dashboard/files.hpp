// The dashboard's page, styles and script, which are embedded in the program from web/.
#pragma once

#include <string>

#include "wire/json.hpp"

namespace clsweep::dashboard {

// "dashboard.js" is all the scripts as one module. Any other name is that of a file in web/.
std::string_view file(const std::string& name);

// The page with its styles, its script and the data that it would otherwise ask a daemon for.
std::string page_holding(const json::value& data);

}  // namespace clsweep::dashboard
