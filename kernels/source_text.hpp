// The OpenCL C that programs are made from.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace clsweep {

// The text of a file under kernels/, by its path from there.
std::string_view kernel_file(std::string_view path);

using Files = std::vector<std::string_view>;

// The numbers of the types and activations, the files of kernels/common, and then these.
std::string program_from(const Files& files);

// Keeps the lines as they are.
std::string without_comments(std::string_view text);
// With no comments, and blanks only as far as a compiler can tell.
std::string bare_code(std::string_view text);

}  // namespace clsweep
