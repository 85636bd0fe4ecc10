#pragma once

#include <string>

namespace clsweep::os {

// Empty if the system does not say.
std::string user_name();
// Such as "Linux 6.1.0 x86_64".
std::string system_name();

}  // namespace clsweep::os
