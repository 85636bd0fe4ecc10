// Adds records from elsewhere to a database that others may be using.
#pragma once

#include "db/vetting.hpp"

namespace clsweep {

// Vets each record, sets the unsound ones aside, and merges the rest in short transactions.
class Intake {
 public:
  Intake(Store& into, const Families& families)
      : store_(into), vetter_(targets_, families, Vetter::Unknown::passed) {}
  Intake(const Intake&) = delete;
  Intake& operator=(const Intake&) = delete;
  ~Intake() = default;

  // In the order of ExportList.
  void add(AnyRecord record);
  void add_all(Export contents);
  // Stores what is pending. Counts all that has changed so far, and all that was set aside.
  Counts finish();

  // How many there were, and why the first one was.
  [[nodiscard]] std::string note_on_set_aside() const;

 private:
  void learn_target(const Device& device);
  std::optional<std::string> objection_to(AnyRecord& record);
  void store_batch();

  Store& store_;
  std::vector<Device> targets_;  // as the database describes them
  Vetter vetter_;
  std::vector<AnyRecord> sound_;
  std::vector<AnyRecord> unsound_;
  std::size_t batch_bytes_ = 0;
  Counts counts_;
  std::string first_objection_;
  double held_seconds_ = 0;  // since other writers last had their turn
  double released_at_ = 0;
};

// In the order of ExportList, from one state of the database. Throws if that is damaged.
void each_record(const Store& store, const std::function<void(AnyRecord)>& visit);

// Through an Intake, with the built-in families.
Counts merge(Store& into, const Store& from);

}  // namespace clsweep
