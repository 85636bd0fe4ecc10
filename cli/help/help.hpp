// All that the program says about its commands. It comes from their one table.
#pragma once

#include "cli/command.hpp"

namespace clsweep::cli {

inline constexpr std::string_view purpose =
    "clsweep finds the fastest correct OpenCL kernel for each problem on each device.";

inline constexpr std::string_view notation_help =
    "A problem is 'gemm m=M n=N k=K', and may add: batch=N, type=f32|f64|f16|bf16|tf32|i8,\n"
    "out=i32|i8, layout=row|col, ta=1, tb=1, bias=1|m, act=relu|relu6|tanh|sigmoid|gelu,\n"
    "count=N, name=WORD.\n"
    "Or it is 'conv n=N c=C h=H w=W k=K r=R s=S', and may add: stride, pad, dilation, groups,\n"
    "layout=nchw|nhwc, pass=fwd|bwd-data|bwd-filter|all, type=f32|f16|bf16, bias=1, act, count, "
    "name.\n";

// Such as "-o" and "--output".
std::vector<std::string> spellings(const Option& option);
// Such as "-o, --output FILE".
std::string synopsis(const Option& option);

// Of the commands whose names start with `group`.
std::string overview(const std::vector<Command>& commands, const std::string& group);
std::string help(const Command& command);
std::string man_page(const std::vector<Command>& commands);

// What the last word could become, one a line. The line "<files>" stands for the names of files.
std::string completions(const std::vector<Command>& commands, std::vector<std::string> words);

}  // namespace clsweep::cli
