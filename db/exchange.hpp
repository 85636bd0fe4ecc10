// Moves results between databases. docs/storage.md describes the formats.
#pragma once

#include <ostream>

#include "db/store.hpp"
#include "wire/json.hpp"

namespace clsweep {

Counts export_json(const Store& store, const Filter& filter, std::ostream& out);

// Trials in the T4 format of the auto-tuning community.
Counts export_t4(const Store& store, const Filter& filter, std::ostream& out);

inline constexpr std::size_t max_export_bytes = std::size_t{1} << 30;

// An export that has been read and found sound.
struct Export {
  std::vector<Device> targets;
  std::vector<Trial> trials;
  std::vector<Winner> winners;
  std::vector<StoredComparison> comparisons;
};

json::object to_json(const StoredComparison& comparison);
json::object to_json(const Counts& counts);
std::string to_string(const Counts& counts);
std::string export_text(const Export& contents, const json::object& more_fields = {});

// Throws an InputError that names the record and the field at fault.
Export parse_export(std::string_view text);
Export export_from(const json::value& document);

// Both take all or nothing, and count what changed.
Counts merge(Store& into, const Export& from);
Counts merge(Store& into, const Store& from);

}  // namespace clsweep
