#include "db/pages.hpp"

#include <set>

#include "db/stored_ranges.hpp"

namespace clsweep {
namespace {

constexpr std::int64_t page_bytes = 2 << 20;
constexpr std::int64_t usual_record_bytes = 500;
constexpr std::int64_t records_a_query = 500;

enum class Section : std::uint8_t { trials, winners, comparisons, ranges };
constexpr Names<Section, 4> section_names{{"trials", "winners", "comparisons", "ranges"}};

// The last record that was handed out. It stays good whatever is added or removed meanwhile.
struct Cursor {
  Section section = Section::trials;
  Subject last;
  std::int64_t row = 0;  // of a comparison or a range
};

std::string written(const Cursor& cursor) {
  const Subject& last = cursor.last;
  return to_text(json::object{{"in", section_names[cursor.section]},
                              {"target", last.target},
                              {"problem", last.problem},
                              {"family", last.family},
                              {"hash", last.family_hash},
                              {"config", to_json(last.config)},
                              {"row", cursor.row}});
}

Cursor cursor_from(const std::string& text) try {
  if (text.empty()) return {};
  const json::value value = parse_json(text);
  const JsonFields fields(value);
  return {fields.choice("in", section_names),
          {fields.text("target"), fields.text("problem"), fields.text("family"),
           fields.text("hash"), config_from(fields.value("config"))},
          fields.integer("row")};
} catch (const InputError&) {
  throw InputError("'after' must be the 'next' of an earlier page");
}

class Pager {
 public:
  Pager(const Store& store, const Filter& filter, const std::string& cursor)
      : store_(store), filter_(filter), cursor_(cursor_from(cursor)), first_(cursor.empty()) {}

  Page read() {
    Page page;
    Export& contents = page.contents;
    bool more = true;
    while (more && room_ > 0) {
      if (cursor_.section == Section::trials) {
        take(store_.trials_after(cursor_.last, filter_, records_a_query), contents.trials);
      } else if (cursor_.section == Section::winners) {
        take(store_.winners_after(cursor_.last, filter_, records_a_query), contents.winners);
      } else if (cursor_.section == Section::comparisons) {
        take_comparison(contents.comparisons);
      } else {
        more = take_range(contents.ranges);
      }
    }
    if (more) page.next = written(cursor_);
    for (Device& device : store_.targets()) {
      const bool wanted = first_ && filter_.target.value_or(device.target) == device.target;
      if (wanted || named_.contains(device.target)) contents.targets.push_back(std::move(device));
    }
    return page;
  }

 private:
  template <typename Record>
  void take(std::vector<Record> records, std::vector<Record>& into) {
    if (records.empty()) cursor_ = {static_cast<Section>(static_cast<int>(cursor_.section) + 1)};
    for (Record& record : records) {
      if (room_ <= 0) return;
      room_ -= usual_record_bytes;
      if constexpr (std::is_same_v<Record, Trial>) room_ -= std::ssize(record.message);
      cursor_.last = record.subject;
      named_.insert(record.subject.target);
      into.push_back(std::move(record));
    }
  }

  void take_comparison(std::vector<StoredComparison>& into) {
    auto comparison = store_.next_comparison(cursor_.row, filter_);
    if (!comparison) {
      cursor_ = {Section::ranges};
      return;
    }
    room_ -= usual_record_bytes + std::ssize(comparison->document);
    named_.insert({comparison->first_target, comparison->second_target});
    into.push_back(std::move(*comparison));
  }

  bool take_range(std::vector<StoredRange>& into) {
    auto range = next_range(store_, cursor_.row, filter_);
    if (!range) return false;
    room_ -= usual_record_bytes * std::ssize(range->parts);
    named_.insert(range->target);
    into.push_back(std::move(*range));
    return true;
  }

  const Store& store_;
  const Filter& filter_;
  Cursor cursor_;
  bool first_;
  std::int64_t room_ = page_bytes;
  std::set<std::string> named_;
};

}  // namespace

Page page_at(const Store& store, const Filter& filter, const std::string& cursor) {
  Page page;
  store.transaction(sqlite::Access::read, [&] { page = Pager(store, filter, cursor).read(); });
  return page;
}

}  // namespace clsweep
