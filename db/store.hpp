#pragma once

#include <functional>
#include <optional>

#include "db/sqlite.hpp"
#include "os/files.hpp"
#include "wire/records.hpp"

namespace clsweep {

// Records that meet every condition given.
struct Filter {
  std::optional<std::string> target;
  std::optional<std::string> problem;
  std::optional<std::string> host;
  std::optional<std::int64_t> before;
  bool only_failed_trials = false;  // apart from timeouts and the like

  // The first four, with a null for each that is not given.
  [[nodiscard]] sqlite::Values values() const;
};

// What one run of `compare` measured. The document is JSON text, and is not read here.
struct StoredComparison {
  std::string first_target;
  std::string second_target;
  Origin origin;
  std::string document;
};

struct Counts {
  std::int64_t targets = 0;
  std::int64_t trials = 0;
  std::int64_t winners = 0;
  std::int64_t comparisons = 0;
  std::int64_t ranges = 0;
  std::int64_t set_aside = 0;  // see db/set_aside.hpp

  Counts& operator+=(const Counts& more);
};

class WinnerIndex;

Origin here_and_now();
// Throws an InputError that names the place if the column is damaged.
Config config_in(const sqlite::Row& row, int column);

// The database. Many processes may share one file; one thread at a time may use one Store.
class Store {
 public:
  static Store empty();
  // Changes no file; one that does not exist reads as empty.
  static Store for_reading(const fs::path& path);
  // The same for a file that exists. See sqlite::Connection::as_guest().
  static Store as_guest(const fs::path& path);
  // Makes the file and its folder if need be.
  static Store for_writing(const fs::path& path);
  // Makes the folder, to find out.
  static bool can_write(const fs::path& path);

  void transaction(sqlite::Access access, const std::function<void()>& work) const;
  // Commits made after this call survive a machine that freezes, at the cost of a flush each.
  void flush_each_commit(bool flush);

  [[nodiscard]] std::vector<Device> targets() const;
  [[nodiscard]] std::optional<Device> find_target(const std::string& target) const;
  [[nodiscard]] std::optional<Trial> find_trial(const Subject& subject) const;
  void each_trial(const Filter& filter, const std::function<void(const Trial&)>& visit) const;
  // The fastest that succeeded, and the latest that did not.
  [[nodiscard]] std::vector<Trial> best_trials(const std::string& target,
                                               const std::string& problem,
                                               std::int64_t limit) const;
  [[nodiscard]] std::vector<Trial> unsuccessful_trials(const std::string& target,
                                                       const std::string& problem,
                                                       std::int64_t limit) const;
  // Whether a failure under the subject's own hash rules it out: one on its problem, or one that
  // holds at every size. db/verdicts.hpp has the whole rule for serving.
  [[nodiscard]] bool has_failed(const Subject& subject) const;
  // One failed subject for each hash of the family that has any.
  [[nodiscard]] std::vector<Subject> versions_with_failures(const std::string& target,
                                                            const std::string& family) const;
  // On any problem, under that subject's target, family and hash; of one config, or of all.
  [[nodiscard]] std::vector<Trial> failures_of(const Subject& version,
                                               const std::optional<Config>& config) const;
  // Each problem's together, fastest first.
  [[nodiscard]] std::vector<Winner> winners(const Filter& filter) const;
  // Fastest first, and none of them general.
  [[nodiscard]] std::vector<Winner> former_winners(const std::string& target,
                                                   const std::string& problem) const;
  // Newest first. A filter's target may be either side; one with a problem matches none.
  [[nodiscard]] std::vector<StoredComparison> comparisons(const Filter& filter) const;

  // For reading a table in parts: the next records in the order of its key.
  [[nodiscard]] std::vector<Trial> trials_after(const Subject& last, const Filter& filter,
                                                std::int64_t limit) const;
  [[nodiscard]] std::vector<Winner> winners_after(const Subject& last, const Filter& filter,
                                                  std::int64_t limit) const;
  // Moves `position`, which starts at 0, past the one that it returns.
  std::optional<StoredComparison> next_comparison(std::int64_t& position,
                                                  const Filter& filter) const;

  // What this machine has just found. It replaces no trial that weighs more.
  void record(const Trial& trial);
  void save(const Trial& trial);
  void save(const Winner& winner);
  // For a winner that gives way to a faster one.
  void keep_as_former(const Winner& winner);
  // If that problem's winner of that family and hash has failed, the best former one takes its
  // place.
  void reinstate_former(const Subject& like, const std::string& kind);
  void forget_trial(const Subject& subject);
  void forget_winner(const Subject& subject);

  // These keep what is there unless the newcomer is a later trial or a faster winner. They return
  // whether anything changed.
  bool merge(const Device& device);
  bool merge(const Trial& trial);
  bool merge(const Winner& winner);
  bool merge(const StoredComparison& comparison);
  bool merge(const StoredRange& range);  // see db/stored_ranges.hpp

  Counts prune(const Filter& filter);

  // For the rest of db/. A database of format 1 that is only read lacks the later tables.
  [[nodiscard]] const sqlite::Connection& connection() const { return database_; }
  [[nodiscard]] bool has_format(std::int64_t version) const;
  // Tables that the first release does not know are made when they are first needed.
  [[nodiscard]] bool has_table(const std::string& name) const;
  // Tells those who keep answers in memory that any of the target's may have changed.
  void note_change_of(const std::string& target);
  [[nodiscard]] std::shared_ptr<WinnerIndex>& index_slot() const { return index_; }

 private:
  explicit Store(sqlite::Connection database) : database_(std::move(database)) {}

  [[nodiscard]] std::vector<Trial> trials_where(const std::string& condition,
                                                const sqlite::Values& values) const;
  [[nodiscard]] std::vector<Winner> winners_where(const std::string& condition,
                                                  const sqlite::Values& values) const;

  sqlite::Connection database_;
  mutable std::shared_ptr<WinnerIndex> index_;
};

}  // namespace clsweep
