#include "tuner/sweep/contest.hpp"

#include "db/ranking.hpp"

namespace clsweep {
namespace {

// Enough for the model. Older trials are looked up one by one, so memory does not grow with them.
constexpr std::int64_t trials_loaded = 300;
constexpr std::int64_t failures_retried = 10'000;
constexpr int starting_points_tried = 5;

std::vector<const Space*> spaces_of(const std::vector<FamilyOffer>& offers) {
  std::vector<const Space*> spaces(offers.size());
  std::ranges::transform(offers, spaces.begin(),
                         [](const FamilyOffer& entry) { return &entry.offer.space; });
  return spaces;
}

// Programs with no geometry in them serve every problem of a workload, and builds are what a sweep
// is short of. So the model keeps to those, and only a leader is tried the other way.
std::vector<FamilyOffer> sparing_builds(std::vector<FamilyOffer> offers, StrategyKind strategy) {
  for (auto& [family, offer] : offers) {
    if (!offer.fixing_gains_little || strategy != StrategyKind::model) continue;
    const auto& parameters = offer.space.parameters();
    const auto fixed =
        std::ranges::find(parameters, "FIXED", &Space::Parameter::name) - parameters.begin();
    offer.space.prefer("programs are shared",
                       Formula([fixed](const Point& point) { return 1 - point[fixed]; }));
  }
  return offers;
}

}  // namespace

Contest::Contest(WorkloadEntry entry, const Device& device, const Families& families, Store& store,
                 const SweepOptions& options)
    : entry_(std::move(entry)),
      device_(device),
      store_(store),
      options_(options),
      offers_(sparing_builds(offers_for(families, entry_.problem, device), options.strategy)),
      search_(spaces_of(offers_), options.strategy, options.seed) {
  std::vector<Candidate> promising;
  for (const auto& [family, offer] : offers_) {
    const auto candidate = candidate_for(family->name(), offer.default_config);
    if (!candidate) continue;
    if (!options.only.empty() &&
        std::ranges::none_of(options.only, [&name = family->name()](const auto& wanted) {
          return goes_by(name, wanted);
        })) {
      search_.close(candidate->space);
      continue;
    }
    if (!default_ && (family->portable() || !family->built_in())) default_ = candidate;
    search_.open_with(*candidate);
    if (offer.promise >= Promise::good) promising.push_back(*candidate);
  }
  if (default_) search_.suggest(*default_);
  load_trials();
  load_winners();
  suggest_starting_points();
  for (const Candidate& candidate : promising) search_.suggest(candidate);
}

void Contest::load_trials() {
  const std::string problem = to_string(entry_.problem);
  auto trials = store_.best_trials(device_.target, problem, trials_loaded);
  const std::int64_t limit = options_.retry_failed ? failures_retried : trials_loaded;
  std::ranges::move(store_.unsuccessful_trials(device_.target, problem, limit),
                    std::back_inserter(trials));
  for (const Trial& trial : trials) {
    const auto candidate = current_candidate(trial.subject);
    if (!candidate) continue;
    if (deserves_retry(trial)) {
      search_.suggest(*candidate);
    } else {
      learn(*candidate, trial, 1);
    }
  }
}

void Contest::load_winners() {
  for (const Winner& winner : store_.winners({device_.target, to_string(entry_.problem)})) {
    const auto candidate = current_candidate(winner.subject);
    if (!candidate || store_.has_failed(winner.subject)) continue;
    winners_.emplace(*candidate, winner);
    learn(*candidate, {.outcome = Outcome::ok, .timing = winner.timing, .checked = true}, 1);
  }
}

void Contest::suggest_starting_points() {
  std::set<std::pair<std::string, Config>> taken;
  for (const Subject& subject : starting_points(store_, device_, entry_.problem)) {
    if (taken.size() == starting_points_tried) break;
    if (suggest(subject.family, subject.config, false))
      taken.emplace(subject.family, subject.config);
  }
}

std::optional<Candidate> Contest::candidate_for(const std::string& family,
                                                const Config& config) const {
  for (std::size_t i = 0; i < offers_.size(); ++i) {
    if (offers_[i].family->name() != family) continue;
    const auto point = offers_[i].offer.space.point_of(config);
    if (point && offers_[i].offer.space.can_run(*point)) return Candidate{i, *point};
  }
  return std::nullopt;
}

std::optional<Candidate> Contest::current_candidate(const Subject& subject) const {
  auto candidate = candidate_for(subject.family, subject.config);
  if (candidate && family_of(*candidate).hash() != subject.family_hash) return std::nullopt;
  return candidate;
}

const Family& Contest::family_of(const Candidate& candidate) const {
  return *offers_[candidate.space].family;
}

Case Contest::case_of(const Candidate& candidate) const {
  return dense_case(entry_.problem, family_of(candidate).name(),
                    offers_[candidate.space].offer.space.config_of(candidate.point));
}

Subject Contest::subject_of(const Candidate& candidate) const {
  const Family& family = family_of(candidate);
  return {device_.target, to_string(entry_.problem), family.name(), family.hash(),
          case_of(candidate).config};
}

bool Contest::deserves_retry(const Trial& trial) const {
  // Cut off once, it may have been a bystander. Twice, it is what freezes the machine.
  if (trial.outcome == Outcome::started) return trial.attempts < 2;
  return options_.retry_failed && (is_failure(trial.outcome) || trial.outcome == Outcome::skipped);
}

bool Contest::wants_more() const {
  return !exhausted_ && tally_.evaluated + tally_.pending < options_.evaluations;
}

std::optional<Candidate> Contest::propose(bool may_build) {
  auto candidate = may_build ? search_.propose() : search_.propose_without_build();
  if (!candidate) {
    exhausted_ = exhausted_ || may_build;
    return std::nullopt;
  }
  return unless_known(*candidate);
}

std::optional<Candidate> Contest::enter(const Candidate& candidate) {
  return unless_known(search_.hand_out(candidate));
}

std::optional<Candidate> Contest::unless_known(const Candidate& proposal) {
  if (const auto trial = store_.find_trial(subject_of(proposal));
      trial && !deserves_retry(*trial)) {
    learn(proposal, *trial, 1);
    return std::nullopt;
  }
  ++tally_.pending;
  return proposal;
}

std::optional<Candidate> Contest::adopted(const Case& other) const {
  auto candidate = candidate_for(other.family, other.config);
  if (!candidate) return std::nullopt;
  const Offer& offer = offers_[candidate->space].offer;
  Point guide = *offer.space.point_of(offer.default_config);
  for (const Candidate& leader : fastest_of_each_family()) {
    if (leader.space == candidate->space) guide = leader.point;
  }
  for (std::size_t p = 0; p < guide.size(); ++p) {
    if (!offer.space.parameters()[p].needs_build) candidate->point[p] = guide[p];
  }
  return search_.is_open(*candidate) ? candidate : std::nullopt;
}

bool Contest::suggest(const std::string& family, Config config, bool urgent) {
  // Another driver's config may use a choice that this one lacks, such as a cap on registers.
  for (const auto& [offered, offer] : offers_) {
    if (offered->name() != family) continue;
    for (const auto& parameter : offer.space.parameters()) {
      if (parameter.values.size() == 1) config[parameter.name] = parameter.values.front();
    }
  }
  auto candidate = candidate_for(family, config);
  if (candidate && offers_[candidate->space].offer.fixing_gains_little) {
    config["FIXED"] = 0;
    candidate = candidate_for(family, config);
  }
  if (!candidate || !offers_[candidate->space].offer.space.worth_trying(candidate->point))
    return false;
  search_.suggest(*candidate, urgent && tally_.evaluated > 0);
  return true;
}

void Contest::suggest_fixed_twin(const Candidate& candidate) {
  constexpr double greatest_gain = 1.25;
  if (options_.strategy == StrategyKind::model && tally_.evaluated >= next_fixing_ &&
      !times_.empty()) {
    next_fixing_ *= 2;
    Case leader = case_of(fastest(1).front());
    leader.config["FIXED"] = 1;
    if (const auto fixed = candidate_for(leader.family, leader.config)) search_.suggest(*fixed);
  }
  if (offers_[candidate.space].offer.fixing_gains_little) return;
  Case twin = case_of(candidate);
  const auto fixed = twin.config.find("FIXED");
  const auto time = time_of(candidate);
  if (options_.strategy != StrategyKind::model || fixed == twin.config.end() || fixed->second != 0)
    return;
  if (!time || *time > 0.98 * best_unfixed_us_.value_or(INFINITY)) return;
  best_unfixed_us_ = time;
  fixed->second = 1;
  if (*time < greatest_gain * best_us().value_or(0)) suggest(twin.family, twin.config, false);
}

void Contest::close(const Family& family) {
  for (std::size_t i = 0; i < offers_.size(); ++i) {
    if (offers_[i].family == &family) search_.close(i);
  }
}

void Contest::begin(const Candidate& candidate) {
  const Subject subject = subject_of(candidate);
  before_begin_ = store_.find_trial(subject);
  const bool was_cut_off = before_begin_ && before_begin_->outcome == Outcome::started;
  // A GPU kernel can freeze the whole machine, and then only what is on the disk remains.
  store_.flush_each_commit(device_.type != DeviceType::cpu);
  store_.save(Trial{.subject = subject,
                    .attempts = was_cut_off ? before_begin_->attempts + 1 : 1,
                    .origin = here_and_now()});
  store_.flush_each_commit(false);
}

void Contest::undo_begin(const Candidate& candidate) {
  if (before_begin_) {
    store_.save(*before_begin_);
  } else {
    store_.forget_trial(subject_of(candidate));
  }
}

void Contest::record(const Candidate& candidate, const Report& report, bool checked,
                     double slowdown) {
  const bool timed = !is_failure(report.outcome) && report.timing.time_us > 0;
  const Trial trial{.subject = subject_of(candidate),
                    .outcome = report.outcome,
                    .timing = timed ? std::optional(report.timing) : std::nullopt,
                    .checked = checked,
                    .message = report.message,
                    .origin = here_and_now()};
  store_.save(trial);
  const auto before = best_us();
  learn(candidate, trial, slowdown);
  --tally_.pending;
  ++tally_.evaluated;
  tally_.failed += is_failure(report.outcome) ? 1 : 0;
  const bool gained = report.ok() && (!before || report.timing.time_us / slowdown < 0.99 * *before);
  tally_.since_gain = gained ? 0 : tally_.since_gain + 1;
}

void Contest::disqualify(const Candidate& candidate, const Report& report) {
  const Trial trial{.subject = subject_of(candidate),
                    .outcome = report.outcome,
                    .checked = true,
                    .message = report.message,
                    .origin = here_and_now()};
  store_.transaction(sqlite::Access::write, [&] {
    store_.save(trial);
    store_.forget_winner(trial.subject);
  });
  winners_.erase(candidate);
  learn(candidate, trial, 1);
  ++tally_.failed;
  const auto standing = winners();
  best_checked_us_ = standing.empty() ? std::nullopt : time_of(standing.front());
}

void Contest::learn(const Candidate& candidate, const Trial& trial, double slowdown) {
  const auto time = trial.timing ? std::optional(trial.timing->time_us / slowdown) : std::nullopt;
  search_.observe(candidate, time);
  if (trial.outcome != Outcome::ok || !time) {
    times_.erase(candidate);
    return;
  }
  times_[candidate] = *time;
  if (trial.checked) best_checked_us_ = std::min(*time, best_checked_us_.value_or(*time));
}

std::optional<double> Contest::time_of(const Candidate& candidate) const {
  const auto found = times_.find(candidate);
  return found == times_.end() ? std::nullopt : std::optional(found->second);
}

std::vector<Candidate> Contest::fastest(std::size_t count) const {
  std::vector<std::pair<double, const Candidate*>> order;
  order.reserve(times_.size());
  for (const auto& [candidate, time] : times_) order.emplace_back(time, &candidate);
  std::vector<Candidate> result(std::min(count, order.size()));
  std::ranges::partial_sort(order, order.begin() + std::ssize(result));
  for (std::size_t i = 0; i < result.size(); ++i) result[i] = *order[i].second;
  return result;
}

std::vector<Candidate> Contest::fastest_of_each_family() const {
  auto all = fastest(times_.size());
  std::erase_if(all, [seen = std::set<std::size_t>()](const Candidate& candidate) mutable {
    return !seen.insert(candidate.space).second;
  });
  return all;
}

std::optional<double> Contest::best_us() const {
  if (times_.empty()) return std::nullopt;
  return std::ranges::min_element(times_, {}, [](const auto& entry) { return entry.second; })
      ->second;
}

std::vector<Candidate> Contest::winners() const {
  std::vector<Candidate> all;
  all.reserve(winners_.size());
  for (const auto& entry : winners_) all.push_back(entry.first);
  std::ranges::sort(all, {},
                    [&](const Candidate& winner) { return winners_.at(winner).timing.time_us; });
  return all;
}

std::vector<Candidate> Contest::champions() const {
  auto all = winners();
  std::erase_if(all, [&, seen = false](const Candidate& winner) mutable {
    return family_of(winner).built_in() && std::exchange(seen, true);
  });
  return all;
}

void Contest::crown(const std::map<Candidate, Timing>& winners) {
  std::map<Candidate, Winner> crowned;
  for (const auto& [candidate, timing] : winners) {
    const bool general = winners_.contains(candidate) && is_general(candidate);
    crowned[candidate] = {subject_of(candidate), kind_of(entry_.problem), timing, general,
                          here_and_now()};
  }
  store_.transaction(sqlite::Access::write, [&] {
    for (const auto& entry : winners_) store_.forget_winner(entry.second.subject);
    for (const auto& entry : crowned) store_.save(entry.second);
  });
  winners_ = std::move(crowned);
}

bool Contest::is_settled() const {
  const auto standing = champions();
  return settled_us_ && !standing.empty() &&
         std::ranges::all_of(standing,
                             [&](const Candidate& winner) { return is_examined(winner); }) &&
         best_us().value_or(0) > 0.99 * *settled_us_;
}

void Contest::mark_examined(const Candidate& winner, bool any) {
  examined_.insert(winner);
  if (!any && !family_of(winner).built_in()) return;
  winners_.at(winner).general = true;
  store_.save(winners_.at(winner));
}

}  // namespace clsweep
