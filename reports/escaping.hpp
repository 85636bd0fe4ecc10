// Text from users, drivers and other machines, made to stay text wherever it is put.
#pragma once

#include <string>

namespace clsweep {

// With spaces for control characters.
std::string one_line(std::string text);
std::string markdown_text(const std::string& text);
std::string html_text(const std::string& text);
// What a spreadsheet would take for a formula gets an apostrophe first.
std::string csv_field(const std::string& text);
// Any bytes, with their quotation marks.
std::string c_string(std::string_view bytes);

}  // namespace clsweep
