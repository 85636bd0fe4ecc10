// An export in parts of a few megabytes, for push and pull.
#pragma once

#include "db/exchange.hpp"

namespace clsweep {

// Of a push or of a reply to a pull. Only a single record can make a page come near it.
inline constexpr std::uint64_t max_page_bytes = 16 << 20;

struct Page {
  Export contents;   // with the descriptions of the targets that it names
  std::string next;  // the cursor of the page that follows; empty after the last
};

// The first has an empty cursor. Trials come before winners, so that whoever merges the pages
// knows which winners have failed. Throws an InputError for a cursor that no page gave.
Page page_at(const Store& store, const Filter& filter, const std::string& cursor);

}  // namespace clsweep
