#include "db/intake.hpp"

#include <fmt/core.h>

#include <thread>

#include "db/set_aside.hpp"
#include "db/stored_ranges.hpp"
#include "os/clock.hpp"

namespace clsweep {
namespace {

constexpr std::size_t max_batch_bytes = 1 << 20;
// SQLite keeps no queue, so a writer that is waiting gets in only by asking while the lock is free.
// Older releases ask every 0.1 s.
constexpr double turn_seconds = 0.4;
constexpr double pause_seconds = 0.12;

std::size_t rough_bytes(const AnyRecord& record) {
  constexpr std::size_t usual = 500;
  if (const auto* trial = std::get_if<Trial>(&record)) return usual + trial->message.size();
  if (const auto* range = std::get_if<StoredRange>(&record))
    return usual * (1 + range->parts.size());
  const auto* comparison = std::get_if<StoredComparison>(&record);
  return usual + (comparison != nullptr ? comparison->document.size() : 0);
}

}  // namespace

// Records are judged by the description that look-ups will use, which is the first that was stored.
void Intake::learn_target(const Device& device) {
  if (std::ranges::count(targets_, device.target, &Device::target) > 0) return;
  AnyRecord known = store_.find_target(device.target).value_or(device);
  if (!objection_to(known)) targets_.push_back(std::get<Device>(std::move(known)));
}

std::optional<std::string> Intake::objection_to(AnyRecord& record) try {
  std::visit(
      [&]<typename Kind>(Kind& one) {
        if constexpr (std::is_same_v<Kind, Device>) {
          require_plausible(one);
        } else {
          vetter_.check(one);
        }
      },
      record);
  return std::nullopt;
} catch (const InputError& error) {
  return error.what();
}

void Intake::add(AnyRecord record) {
  batch_bytes_ += rough_bytes(record);
  if (const auto* device = std::get_if<Device>(&record)) learn_target(*device);
  const auto objection = objection_to(record);
  if (objection && counts_.set_aside++ == 0)
    first_objection_ = fmt::format("among the {}: {}", export_lists[list_of(record)], *objection);
  (objection ? unsound_ : sound_).push_back(std::move(record));
  if (batch_bytes_ >= max_batch_bytes) store_batch();
}

void Intake::add_all(Export contents) {
  for (Device& device : contents.targets) add(std::move(device));
  for (Trial& trial : contents.trials) add(std::move(trial));
  for (Winner& winner : contents.winners) add(std::move(winner));
  for (StoredComparison& comparison : contents.comparisons) add(std::move(comparison));
  for (StoredRange& range : contents.ranges) add(std::move(range));
}

void Intake::store_batch() {
  const double free_seconds = now() - released_at_;
  if (free_seconds >= pause_seconds || held_seconds_ >= turn_seconds) {
    std::this_thread::sleep_for(std::chrono::duration<double>(pause_seconds - free_seconds));
    held_seconds_ = 0;
  }
  const double start = now();
  std::array<std::int64_t, export_lists.all.size()> changed{};
  store_.transaction(sqlite::Access::write, [&] {
    for (const AnyRecord& record : sound_) {
      if (std::visit([&](const auto& one) { return store_.merge(one); }, record))
        ++changed.at(record.index());
    }
    for (const AnyRecord& record : unsound_) set_aside(store_, record);
  });
  released_at_ = now();
  held_seconds_ += released_at_ - start;
  counts_ += {changed[0], changed[1], changed[2], changed[3], changed[4]};
  sound_.clear();
  unsound_.clear();
  batch_bytes_ = 0;
}

Counts Intake::finish() {
  if (batch_bytes_ > 0) store_batch();
  return counts_;
}

std::string Intake::note_on_set_aside() const {
  return fmt::format("{} unsound records were set aside, and will never be served. The first is {}",
                     counts_.set_aside, printable(first_objection_));
}

void each_record(const Store& store, const std::function<void(AnyRecord)>& visit) {
  constexpr std::int64_t winners_at_once = 500;
  const auto visit_set_aside = [&](ExportList list) {
    each_set_aside(store, list, {},
                   [&](const std::string& text) { visit(record_from(list, parse_json(text))); });
  };
  store.transaction(sqlite::Access::read, [&] {
    for (Device& device : store.targets()) visit(std::move(device));
    visit_set_aside(ExportList::targets);
    store.each_trial({}, [&](const Trial& trial) { visit(trial); });
    visit_set_aside(ExportList::trials);
    for (auto winners = store.winners_after({}, {}, winners_at_once); !winners.empty();
         winners = store.winners_after(winners.back().subject, {}, winners_at_once)) {
      for (const Winner& winner : winners) visit(winner);
    }
    visit_set_aside(ExportList::winners);
    for (std::int64_t position = 0; auto comparison = store.next_comparison(position, {});)
      visit(std::move(*comparison));
    visit_set_aside(ExportList::comparisons);
    for (std::int64_t position = 0; auto range = next_range(store, position, {});)
      visit(std::move(*range));
    visit_set_aside(ExportList::ranges);
  });
}

Counts merge(Store& into, const Store& from) {
  Intake intake(into, built_in_families());
  each_record(from, [&](AnyRecord record) { intake.add(std::move(record)); });
  return intake.finish();
}

}  // namespace clsweep
