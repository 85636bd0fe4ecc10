// CSV and TSV as spreadsheets save them.
#pragma once

#include "workloads/import/import.hpp"

namespace clsweep {

// The trimmed cells of the row that starts at lines[next], which is moved past it: a quoted cell
// may hold line breaks. Nothing if a quote is never closed.
std::optional<std::vector<std::string>> read_row(const Pieces& lines, std::size_t& next,
                                                 char separator);

// "1,024", "1 024", "1.024e+03" and "1024.00" as "1024", and any other text as it is. Throws an
// InputError if the number could be read in two ways.
std::string plain_number(std::string_view key, std::string_view cell, char separator);

}  // namespace clsweep
