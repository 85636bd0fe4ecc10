#include "runtime/recorder.hpp"

#include <fstream>
#include <utility>
#include <vector>

#include "kernels/notation.hpp"
#include "os/clock.hpp"
#include "os/error.hpp"
#include "runtime/settings.hpp"

namespace clsweep {
namespace {

// An application that is killed loses this much of its counts, and none of its first problems.
constexpr double seconds_between_writes = 1;
constexpr std::size_t problems_written_at_once = 256;

std::string line_for(WorkloadEntry entry, std::int64_t calls) {
  entry.count = std::min(entry.count + calls, max_elements);
  return to_string(entry);
}

// Lines that are not one of these problems stay as the user wrote them.
std::vector<std::string> with_calls(std::istream& old, std::map<Problem, std::int64_t> calls) {
  std::vector<std::string> lines;
  for (std::string line; std::getline(old, line);) {
    lines.push_back(line);
    try {
      const auto entries = parse_entries(line);
      if (entries.size() != 1 || entries[0].least || contains(line, "#")) continue;
      if (const auto found = calls.extract(entries[0].problem)) {
        lines.back() = line_for(entries[0], found.mapped());
      }
    } catch (const InputError&) {
      continue;
    }
  }
  for (const auto& [problem, count] : calls) lines.push_back(line_for({problem, 0}, count));
  return lines;
}

}  // namespace

// The application may change its working folder.
Recorder::Recorder(const fs::path& file) : file_(fs::absolute(file)) {}

Recorder::~Recorder() { Recorder::before_exit(false); }

void Recorder::add(const Problem& problem) {
  const std::lock_guard lock(mutex_);
  if (fork_depth_ != os::fork_depth()) {
    fork_depth_ = os::fork_depth();
    unwritten_.clear();  // The parent writes its own.
    os::notify_before_exit(weak_from_this());
  }
  const auto [entry, is_new] = unwritten_.try_emplace(problem);
  ++entry->second;
  if ((is_new && unwritten_.size() <= problems_written_at_once) || now() >= write_at_) write();
}

void Recorder::before_exit(bool alone) noexcept {
  if (fork_depth_ != os::fork_depth()) return;
  const auto lock = alone ? std::unique_lock(mutex_, std::try_to_lock) : std::unique_lock(mutex_);
  if (lock) write();
}

void Recorder::write() noexcept {
  try {
    auto calls = unwritten_;
    std::erase_if(calls, [](const auto& entry) { return entry.second == 0; });
    if (calls.empty()) return;
    // Neither a link nor a device is to be replaced.
    const fs::path file = fs::weakly_canonical(file_);
    if (fs::exists(file) && !fs::is_regular_file(file)) throw InputError("it is not a plain file");
    const os::FolderLock lock(file.parent_path());
    std::ifstream old(file, std::ios::binary);
    if (!old && fs::exists(file)) throw InputError("it cannot be read");
    const auto lines = with_calls(old, std::move(calls));
    old.close();
    replace_file(file, [&](std::ostream& out) {
      for (const std::string& line : lines) out << line << '\n';
    });
    for (auto& entry : unwritten_) entry.second = 0;
  } catch (const std::exception& error) {
    if (!std::exchange(has_complained_, true)) {
      complain("cannot record to " + file_.string() + ": " + error.what());
    }
  }
  write_at_ = now() + seconds_between_writes;
}

}  // namespace clsweep
