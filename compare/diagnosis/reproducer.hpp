#pragma once

#include "kernels/family.hpp"
#include "worker/requests.hpp"

namespace clsweep {

// The files of a C program that runs one case and checks it, by their names. `complaint` is what
// was seen. Throws Declined if the case cannot run.
std::map<std::string, std::string> reproducer_files(const Case& subject, const Family& family,
                                                    const Device& device,
                                                    const std::string& complaint);

}  // namespace clsweep
