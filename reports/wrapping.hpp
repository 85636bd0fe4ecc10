// Text for a terminal of a given width.
#pragma once

#include <string>
#include <vector>

namespace clsweep {

// Broken at spaces. A word that is too long has a line to itself. Each line keeps the
// text's indentation.
std::vector<std::string> wrapped(std::string_view text, std::size_t most_columns);

// The same for each line of a text.
std::string wrapped_lines(std::string_view text, std::size_t most_columns);

}  // namespace clsweep
