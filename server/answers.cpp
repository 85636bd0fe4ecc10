#include "server/answers.hpp"

#include <fmt/core.h>

#include <unordered_set>

#include "db/range_ranking.hpp"
#include "kernels/notation.hpp"
#include "kernels/versions.hpp"
#include "os/clock.hpp"
#include "wire/json.hpp"

namespace clsweep {
namespace {

// Asking SQLite on every request would cost as much as the rest of it.
constexpr double seconds_between_checks = 1e-3;
constexpr std::size_t bookkeeping_bytes = 256;

std::size_t weight(const std::string& url, const Answers::Answer& answer) {
  return url.size() + answer.body->size() + bookkeeping_bytes;
}

// Hashes stand for problems, since taking one for another only forgets an answer too many.
struct TargetChanges {
  bool all = false;
  std::unordered_set<std::size_t> problems;
};

}  // namespace

Device find_device(const std::vector<Device>& local, const Store& store, const std::string& name) {
  if (name.empty() && !local.empty()) return local[select_devices(local, "").front()];
  for (const Device& device : local) {
    if (device.id == name || device.target == name) return device;
  }
  if (auto stored = store.find_target(name)) return std::move(*stored);
  throw HttpError(404, fmt::format("no device has the id or target '{}'; see /v1/devices", name));
}

Families families_for(const Families& families, const std::optional<std::string>& kernels) {
  return kernels ? as_in_release(families, parse_versions(*kernels)) : families;
}

Families families_named(const Families& families, const std::optional<std::string>& name) {
  Families named = families;
  std::erase_if(named, [&](const auto& family) { return name && !goes_by(family->name(), *name); });
  if (named.empty()) throw InputError(fmt::format("there is no family '{}'", *name));
  return named;
}

Answers::Answers(const Database& database, const std::vector<Device>& local, std::size_t max_bytes)
    : database_(database), local_(local), max_bytes_(max_bytes), reader_(database) {}

const Answers::Answer* Answers::recall(const std::string& url) {
  const double time = now();
  const std::int64_t writes = database_.writes();
  if (time > checked_at_ + seconds_between_checks || writes != writes_seen_) {
    forget_what_changed();
    checked_at_ = time;
    writes_seen_ = writes;
  }
  const auto found = answers_.find(url);
  return found == answers_.end() ? nullptr : &found->second;
}

const Answers::Answer& Answers::look_up(const std::string& url, const std::string& device,
                                        const std::string& problem, const Families& families) {
  if (const Answer* known = recall(url)) return *known;
  const Store& store = reader_.store();
  auto found = devices_.find(device);
  if (found == devices_.end())
    found = devices_.emplace(device, find_device(local_, store, device)).first;
  const Range parsed = parse_range(problem);
  require_fit(parsed.largest, found->second);
  const Result result = rank(store, families, found->second, parsed);
  std::string text = to_text(to_json(result)) + '\n';
  text.shrink_to_fit();
  Answer answer{.etag = hash_of(text),
                .device = &found->second,
                .match = result.choices.front().match,
                .loosest = result.choices.front().match,
                .problem = std::hash<std::string>()(to_string(without_constant(parsed.largest)))};
  if (!parsed.is_single()) answer.loosest = Match::by_default;  // any change may be to a part
  // Behind a user's own family comes what libclsweep would take, which may be borrowed.
  for (const Choice& choice : result.choices) {
    answer.loosest = std::max(answer.loosest, choice.match);
    if (find_family(families, choice.family)->built_in()) break;
  }
  answer.body = shared(std::move(text));
  make_room(weight(url, answer));
  return answers_.emplace(url, std::move(answer)).first->second;
}

void Answers::forget_what_changed() {
  const auto changes = reader_.changes();
  if (changes && changes->empty()) return;
  std::map<std::string, TargetChanges> by_target;
  for (const auto& [target, problem] : changes.value_or(std::vector<Change>())) {
    by_target[target].all |= problem.empty();
    by_target[target].problems.insert(std::hash<std::string>()(without_key_const(problem)));
  }
  const auto is_outdated = [&](const Answer& answer) {
    if (!changes || answer.loosest > Match::nearest) return true;
    const auto changed = by_target.find(answer.device->target);
    return changed != by_target.end() && (changed->second.all || answer.loosest == Match::nearest ||
                                          changed->second.problems.contains(answer.problem));
  };
  std::erase_if(answers_, [&](const auto& entry) {
    if (!is_outdated(entry.second)) return false;
    bytes_ -= weight(entry.first, entry.second);
    return true;
  });
  std::erase_if(devices_, [&](const auto& entry) {
    const auto changed = by_target.find(entry.second.target);
    return !changes || (changed != by_target.end() && changed->second.all);
  });
}

// At random: the oldest answer would be just the next one wanted by a client that goes in a circle.
void Answers::make_room(std::size_t bytes) {
  while (bytes_ + bytes > max_bytes_ && !answers_.empty()) {
    const std::size_t bucket = random_() % answers_.bucket_count();
    if (answers_.bucket_size(bucket) == 0) continue;
    const auto victim = answers_.find(answers_.begin(bucket)->first);
    bytes_ -= weight(victim->first, victim->second);
    answers_.erase(victim);
  }
  bytes_ += bytes;
}

}  // namespace clsweep
