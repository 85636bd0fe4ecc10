// Records that were imported but are unsound. They are kept for later exports, in a table that no
// look-up reads, so they neither serve nor displace a winner. The first such record makes it.
#pragma once

#include "db/exchange.hpp"

namespace clsweep {

void set_aside(Store& store, const AnyRecord& record);

// As JSON.
void each_set_aside(const Store& store, ExportList list, const Filter& filter,
                    const std::function<void(const std::string&)>& visit);

void prune_set_aside(Store& store, const Filter& filter);

}  // namespace clsweep
