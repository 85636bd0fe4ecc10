// ONNX and GGUF files, which the Python package reads. This starts a program, so it is for the
// command line alone: load_workload(), which the daemon calls, never comes here.
#pragma once

#include "workloads/workloads.hpp"

namespace clsweep {

// By its extension, or by the first bytes of GGUF.
bool is_model_file(const std::string& path);

// Warns of what was left out.
Workload load_model(const std::string& path, const Dimensions& dimensions,
                    const Warn& warn = warn_on_stderr);

}  // namespace clsweep
