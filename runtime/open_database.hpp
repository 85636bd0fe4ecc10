#pragma once

#include "db/store.hpp"

namespace clsweep {

// The database, kept open between look-ups with its index of winners. It follows a file that
// appears, changes or is replaced. For one thread at a time.
//
// It holds no lock in between. That would keep a writer from emptying its log when it ends, and
// SQLite would then apply the log to any file that took this one's place. Nor can a lock be carried
// across fork().
class OpenDatabase {
 public:
  // An empty path stands for an empty database.
  explicit OpenDatabase(fs::path path) : path_(std::move(path)) {}

  // Calls `work` again if the file changed under it.
  void read(const std::function<void(const Store&)>& work);

 private:
  struct Stamp {
    fs::file_time_type written;
    std::uintmax_t bytes;

    bool operator==(const Stamp&) const = default;
  };

  // Nothing if there is no such file.
  [[nodiscard]] std::optional<Stamp> stamp() const;
  [[nodiscard]] bool may_stay_open() const;
  void read_once(const std::function<void(const Store&)>& work);

  fs::path path_;
  std::optional<Stamp> stamp_;  // of the file that the next two were read from
  std::optional<Store> store_;
  std::shared_ptr<WinnerIndex> index_;
};

}  // namespace clsweep
