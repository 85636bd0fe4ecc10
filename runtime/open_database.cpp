#include "runtime/open_database.hpp"

#include <utility>

namespace clsweep {

std::optional<OpenDatabase::Stamp> OpenDatabase::stamp() const {
  std::error_code error;
  const std::uintmax_t bytes = fs::file_size(path_, error);
  if (error) return std::nullopt;
  return Stamp{fs::last_write_time(path_, error), bytes};
}

// Whether the store holds no lock, and any further write will change the file's stamp.
bool OpenDatabase::may_stay_open() const {
  using namespace std::chrono_literals;
  if (!stamp_) return true;
  const bool whole_seconds = stamp_->written.time_since_epoch() % 1s == 0s;
  return store_->connection().is_resting() &&
         std::chrono::abs(fs::file_time_type::clock::now() - stamp_->written) >
             (whole_seconds ? 2000ms : 20ms);
}

void OpenDatabase::read(const std::function<void(const Store&)>& work) {
  try {
    read_once(work);
    if (stamp() == stamp_) return;
  } catch (const std::runtime_error&) {
    if (stamp() == stamp_) throw;
  }
  read_once(work);
}

void OpenDatabase::read_once(const std::function<void(const Store&)>& work) {
  if (const auto current = stamp(); current != stamp_) {
    stamp_ = current;
    store_.reset();
    index_.reset();
  }
  if (!store_) {
    store_ = stamp_          ? Store::as_guest(path_)
             : path_.empty() ? Store::empty()
                             : Store::for_reading(path_);
    // Only later formats tell one connection what has changed since another's last look.
    if (store_->has_format(2)) store_->index_slot() = index_;
  }
  try {
    work(*store_);
  } catch (...) {
    store_.reset();
    throw;
  }
  index_ = store_->index_slot();
  if (!may_stay_open()) store_.reset();
}

}  // namespace clsweep
