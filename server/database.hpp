// The daemon's connections to its database, which stay open.
#pragma once

#include <atomic>
#include <list>
#include <mutex>

#include "db/changes.hpp"

namespace clsweep {

class Database;

// One thread's view.
class Reader {
 public:
  explicit Reader(const Database& database);

  const Store& store();
  // See ChangeFeed::poll().
  std::optional<std::vector<Change>> changes();

 private:
  using Stamp = std::pair<fs::file_time_type, bool>;

  [[nodiscard]] Stamp stamp() const;

  const Database& database_;
  Stamp opened_;
  Store store_;
  ChangeFeed feed_;
};

class Database {
 public:
  // Makes or migrates the file. Where that cannot be done, the daemon only reads.
  explicit Database(fs::path path);

  [[nodiscard]] const fs::path& path() const { return path_; }
  [[nodiscard]] bool is_writable() const { return writer_.has_value(); }
  // Changes with each write().
  [[nodiscard]] std::int64_t writes() const { return writes_; }

  // Each is one transaction, for any thread. What write() did is on the disk when it returns.
  void read(const std::function<void(const Store&)>& work);
  void write(const std::function<void(Store&)>& work);

 private:
  fs::path path_;
  std::mutex writer_mutex_;
  std::optional<Store> writer_;
  std::atomic<std::int64_t> writes_;
  std::mutex readers_mutex_;
  std::list<Reader> idle_readers_;
};

}  // namespace clsweep
