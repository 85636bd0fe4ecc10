// Moves results between databases. docs/storage.md describes the formats.
#pragma once

#include <ostream>
#include <variant>

#include "db/store.hpp"
#include "wire/json.hpp"

namespace clsweep {

Counts export_json(const Store& store, const Filter& filter, std::ostream& out);

// Trials in the T4 format of the auto-tuning community.
Counts export_t4(const Store& store, const Filter& filter, std::ostream& out);

inline constexpr std::size_t max_export_bytes = std::size_t{1} << 30;

// The lists of an export, in the order in which they are merged: trials say which winners failed.
using AnyRecord = std::variant<Device, Trial, Winner, StoredComparison, StoredRange>;
enum class ExportList : std::uint8_t { targets, trials, winners, comparisons, ranges };
inline constexpr Names<ExportList, 5> export_lists{
    {"targets", "trials", "winners", "comparisons", "ranges"}};

inline ExportList list_of(const AnyRecord& record) {
  return static_cast<ExportList>(record.index());
}

// An export that is small enough to hold in memory.
struct Export {
  std::vector<Device> targets;
  std::vector<Trial> trials;
  std::vector<Winner> winners;
  std::vector<StoredComparison> comparisons;
  std::vector<StoredRange> ranges;
};

json::object to_json(const StoredComparison& comparison);
json::object to_json(const Counts& counts);
std::string to_string(const Counts& counts);
std::string export_text(const Export& contents, const json::object& more_fields = {});

// These throw an InputError that names the field at fault, and the last two the record.
AnyRecord record_from(ExportList list, const json::value& value);
void require_export_format(const JsonFields& fields);
Export parse_export(std::string_view text);
Export export_from(const json::value& document);

// All or nothing, of records that have been vetted; others go through an Intake. Counts what
// changed.
Counts merge(Store& into, const Export& from);

}  // namespace clsweep
