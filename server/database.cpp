#include "server/database.hpp"

#include "server/messages.hpp"

namespace clsweep {
namespace {

Store opened(const Database& database) {
  Store store = Store::for_reading(database.path());
  // In KiB. Answers are kept whole elsewhere, and the system caches the file.
  store.connection().script("PRAGMA cache_size = -512");
  return store;
}

}  // namespace

Reader::Reader(const Database& database)
    : database_(database), opened_(stamp()), store_(opened(database)) {}

// A file in a read-only place may be missing at first, or be replaced by another.
Reader::Stamp Reader::stamp() const {
  if (database_.is_writable()) return {};
  std::error_code missing;
  return {fs::last_write_time(database_.path(), missing),
          fs::exists(fs::path(database_.path()) += "-wal", missing)};
}

const Store& Reader::store() {
  if (const Stamp current = stamp(); current != opened_) {
    store_ = opened(database_);
    feed_ = {};
    opened_ = current;
  }
  return store_;
}

std::optional<std::vector<Change>> Reader::changes() { return feed_.poll(store()); }

Database::Database(fs::path path) : path_(std::move(path)) {
  if (!Store::can_write(path_)) return;
  writer_ = Store::for_writing(path_);
  writer_->flush_each_commit(true);
}

void Database::read(const std::function<void(const Store&)>& work) {
  std::list<Reader> borrowed;
  {
    const std::lock_guard lock(readers_mutex_);
    if (!idle_readers_.empty())
      borrowed.splice(borrowed.end(), idle_readers_, idle_readers_.begin());
  }
  if (borrowed.empty()) borrowed.emplace_back(*this);
  const Store& store = borrowed.front().store();
  store.transaction(sqlite::Access::read, [&] { work(store); });
  const std::lock_guard lock(readers_mutex_);
  idle_readers_.splice(idle_readers_.begin(), borrowed);
}

void Database::write(const std::function<void(Store&)>& work) {
  if (!writer_) throw HttpError(503, "the daemon cannot write its database");
  const std::lock_guard lock(writer_mutex_);
  if (writer_->connection().has_moved()) {
    throw HttpError(503, "the daemon's database was removed or replaced; restart the daemon");
  }
  writer_->transaction(sqlite::Access::write, [&] { work(*writer_); });
  ++writes_;
}

}  // namespace clsweep
