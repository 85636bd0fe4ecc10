#include "runtime/open_database.hpp"

#include <utility>

namespace clsweep {

std::optional<OpenDatabase::Stamp> OpenDatabase::stamp() const {
  std::error_code error;
  const std::uintmax_t bytes = fs::file_size(path_, error);
  if (error) return std::nullopt;
  return Stamp{fs::last_write_time(path_, error), bytes};
}

// Whether the file holds all that is stored, and any further write will change its stamp.
bool OpenDatabase::is_at_rest() const {
  using namespace std::chrono_literals;
  std::error_code no_log;
  if (fs::file_size(log_, no_log) > 0 && !no_log) return false;
  const bool whole_seconds = stamp_->written.time_since_epoch() % 1s == 0s;
  return std::chrono::abs(fs::file_time_type::clock::now() - stamp_->written) >
         (whole_seconds ? 2000ms : 20ms);
}

void OpenDatabase::read(const std::function<void(const Store&)>& work) {
  if (const auto current = stamp(); current != stamp_) {
    stamp_ = current;
    store_.reset();
    index_.reset();
    std::error_code gone;
    log_ = fs::canonical(path_, gone) += "-wal";
  }
  if (!stamp_) {
    if (!store_) store_ = path_.empty() ? Store::empty() : Store::for_reading(path_);
    work(*store_);
  } else if (!is_at_rest() || !read_unlocked(work)) {
    store_.reset();
    const Store locked = Store::for_reading(path_);
    // Only later formats tell one connection what has changed since another's last look.
    if (!locked.has_format(2)) return work(locked);
    read_with_index(locked, work);
  }
}

bool OpenDatabase::read_unlocked(const std::function<void(const Store&)>& work) {
  try {
    if (!store_) {
      store_ = Store::unlocked(path_);
      index_.reset();
    }
    read_with_index(*store_, work);
    if (stamp() == stamp_) return true;
  } catch (const std::runtime_error&) {
    if (stamp() == stamp_) throw;
  }
  index_.reset();
  return false;
}

void OpenDatabase::read_with_index(const Store& store,
                                   const std::function<void(const Store&)>& work) {
  store.index_slot() = std::exchange(index_, nullptr);
  work(store);
  index_ = store.index_slot();
}

}  // namespace clsweep
