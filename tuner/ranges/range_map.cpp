#include "tuner/ranges/range_map.hpp"

#include <numeric>

#include "db/lending.hpp"

namespace clsweep {
namespace {

constexpr std::size_t max_cells = 256;
constexpr std::size_t field_size = 4;
// A config that is expected within this of a cell's best is worth a place in a race there.
constexpr double contending = 1.25;
// The model alone cannot tell which is faster of two that are within this.
constexpr double too_close_to_call = 1.08;
// And within this, it may keep the cell, which spares a step.
constexpr double as_good = 1.02;
// Another program must gain this much on average over all cells.
constexpr double worth_a_program = 0.004;
constexpr double sampled_within = 1;  // doubling

}  // namespace

RangeMap::RangeMap(const Range& range, const Families& families, const Device& device,
                   PreparedAs copy)
    : range_(range), device_(device), copy_(copy), cells_(range.box(), max_cells) {
  for (std::size_t cell = 0; cell < cells_.size(); ++cell) {
    const Sizes sizes = cells_[cell].most;
    std::ranges::transform(sizes, places_.emplace_back().begin(),
                           [](std::int64_t size) { return std::log2(static_cast<double>(size)); });
    offers_.push_back(offers_for(families, range.at(sizes), device));
  }
}

const Offer* RangeMap::offer_in(std::size_t cell, const Family& family) const {
  const auto found = std::ranges::find(offers_[cell], &family, &FamilyOffer::family);
  return found == offers_[cell].end() ? nullptr : &found->offer;
}

std::optional<std::size_t> RangeMap::enter(const Family& family, const Config& config) try {
  if (family.prepared_as(range_.largest, config) != copy_) return std::nullopt;
  for (std::size_t i = 0; i < entrants_.size(); ++i) {
    if (entrants_[i].family == &family && entrants_[i].config == config) return i;
  }
  Entrant entrant{&family, config, 0, std::vector(cells_.size(), unknown_us)};
  std::optional<std::size_t> last;
  for (std::size_t cell = 0; cell < cells_.size(); ++cell) {
    const Offer* offer = offer_in(cell, family);
    if (offer == nullptr || offer->space.objection(config)) continue;
    entrant.estimates[cell] = offer->estimate ? offer->estimate_of(config) : 1;
    last = cell;
  }
  if (!last) return std::nullopt;
  const auto keys = programs_of(dense_case(range_.at(cells_[*last].most), family.name(), config),
                                family, device_);
  entrant.program = std::ranges::find(programs_, keys, &Program::keys) - programs_.begin();
  if (entrant.program == programs_.size()) programs_.push_back({keys});
  entrants_.push_back(std::move(entrant));
  return entrants_.size() - 1;
} catch (const Declined&) {
  return std::nullopt;  // It needs too much scratch memory at the range's end.
}

void RangeMap::enter_winner(const Family& family, const Config& config, bool adapts,
                            bool serves_its_size) {
  if (const auto entrant = enter(family, config)) {
    Program& program = programs_[entrants_[*entrant].program];
    program.is_free = program.is_free || serves_its_size;
    if (serves_its_size) mark_checked(*entrant);
  }
  for (std::size_t cell = 0; adapts && cell < cells_.size(); ++cell) {
    const Offer* offer = offer_in(cell, family);
    if (offer == nullptr) continue;
    const Config adapted = refitted(*offer, config);
    if (offer->estimate_of(adapted) <= 2 * contending * best_default_us(offers_[cell]))
      enter(family, adapted);
  }
}

void RangeMap::enter_defaults(const Families& families) {
  for (const auto& offers : offers_) {
    std::optional<double> best_us;
    for (const auto& [family, offer] : offers) {
      if (find_family(families, family->name()) == nullptr ||
          family->prepared_as(range_.largest, offer.default_config) != copy_)
        continue;
      if (best_us && (offer.is_last_resort || offer.default_us > contending * *best_us)) break;
      best_us = best_us.value_or(offer.default_us);
      enter(*family, offer.default_config);
      for (const Point& point : offer.menu) {
        if (offer.estimate(point) < too_close_to_call * *best_us)
          enter(*family, offer.space.config_of(point));
      }
    }
  }
}

Case RangeMap::case_of(std::size_t entrant, std::size_t cell) const {
  return dense_case(range_.at(cells_[cell].most), entrants_[entrant].family->name(),
                    entrants_[entrant].config);
}

bool RangeMap::is_checked(std::size_t entrant) const {
  return programs_[entrants_[entrant].program].standing == Standing::checked;
}

void RangeMap::mark_checked(std::size_t entrant) {
  Standing& standing = programs_[entrants_[entrant].program].standing;
  standing = std::max(standing, Standing::checked);
}

void RangeMap::rule_out(std::size_t entrant) {
  programs_[entrants_[entrant].program].standing = Standing::ruled_out;
}

void RangeMap::observe(const Race& race, const std::map<std::size_t, double>& times) {
  // The device's speed may have drifted since the last race here.
  std::map<std::size_t, double>& known = measured_[race.cell];
  double drift = 0;
  int common = 0;
  for (const auto& [entrant, us] : times) {
    if (!known.contains(entrant) || known[entrant] == unknown_us) continue;
    drift += std::log(known[entrant] / us);
    ++common;
  }
  for (const std::size_t entrant : race.field) {
    const double us = times.contains(entrant)
                          ? times.at(entrant) * std::exp(drift / std::max(common, 1))
                          : unknown_us;
    known[entrant] = known.contains(entrant) ? std::sqrt(known[entrant] * us) : us;
  }
}

double RangeMap::distance(std::size_t a, std::size_t b) const {
  return std::transform_reduce(places_[a].begin(), places_[a].end(), places_[b].begin(), 0.0,
                               std::plus(), [](double x, double y) { return std::abs(x - y); });
}

// A race shows how much better or worse than its rivals an entrant did, beyond what the model said.
// That is carried to nearby cells, and less surely to the same programs with another launch.
RangeMap::Table RangeMap::expected_times() const {
  constexpr double weight_of_the_model = 0.25;
  constexpr double weight_of_another_launch = 0.3;
  struct Surprise {
    std::size_t cell, entrant;
    double log_ratio;
  };
  std::vector<std::vector<Surprise>> by_program(programs_.size());
  std::vector<double> scales(cells_.size(), 1);
  for (const auto& [cell, times] : measured_) {
    std::map<std::size_t, double> ratios;
    for (const auto& [entrant, us] : times) {
      if (us != unknown_us) ratios[entrant] = std::log(us / entrants_[entrant].estimates[cell]);
    }
    if (ratios.empty()) continue;
    double mean = 0;
    for (const auto& entry : ratios) mean += entry.second / static_cast<double>(ratios.size());
    scales[cell] = std::exp(mean);
    for (const auto& [entrant, ratio] : ratios)
      by_program[entrants_[entrant].program].push_back({cell, entrant, ratio - mean});
  }

  Table table;
  for (const Entrant& entrant : entrants_) {
    const std::size_t index = table.size();
    std::vector<double>& times = table.emplace_back(entrant.estimates);
    if (programs_[entrant.program].standing == Standing::ruled_out)
      std::ranges::fill(times, unknown_us);
    for (std::size_t cell = 0; cell < times.size(); ++cell) {
      if (times[cell] == unknown_us) continue;
      double sum = 0;
      double weights = weight_of_the_model;
      for (const Surprise& surprise : by_program[entrant.program]) {
        const double apart = distance(cell, surprise.cell);
        const double weight =
            (surprise.entrant == index ? 1 : weight_of_another_launch) / (0.1 + apart * apart);
        sum += weight * surprise.log_ratio;
        weights += weight;
      }
      times[cell] *= scales[cell] * std::exp(sum / weights);
      // One race has its noise too, so its neighbours keep a say.
      const auto race = measured_.find(cell);
      if (race != measured_.end() && race->second.contains(index))
        times[cell] = std::pow(race->second.at(index), 0.6) * std::pow(times[cell], 0.4);
    }
  }
  return table;
}

// Greedily, by what each adds.
std::set<std::size_t> RangeMap::few_programs(const Table& times, Standing least) const {
  constexpr double log_of_no_config = 100;
  Table logs(programs_.size(), std::vector(cells_.size(), log_of_no_config));
  for (std::size_t i = 0; i < entrants_.size(); ++i) {
    if (programs_[entrants_[i].program].standing < least) continue;
    std::vector<double>& own = logs[entrants_[i].program];
    std::ranges::transform(own, times[i], own.begin(),
                           [](double best, double us) { return std::min(best, std::log(us)); });
  }
  std::set<std::size_t> chosen;
  std::set<std::string> keys;
  std::vector<double> best(cells_.size(), log_of_no_config);
  const auto choose = [&](std::size_t program) {
    chosen.insert(program);
    keys.insert(programs_[program].keys.begin(), programs_[program].keys.end());
    std::ranges::transform(best, logs[program], best.begin(), std::ranges::min);
  };
  for (std::size_t program = 0; program < programs_.size(); ++program) {
    if (programs_[program].is_free) choose(program);
  }
  while (true) {
    std::optional<std::size_t> next;
    double most = worth_a_program * static_cast<double>(cells_.size());
    for (std::size_t program = 0; program < programs_.size(); ++program) {
      const auto added = std::ranges::count_if(
          programs_[program].keys, [&](const auto& key) { return !keys.contains(key); });
      const double gain = std::transform_reduce(
          best.begin(), best.end(), logs[program].begin(), 0.0, std::plus(),
          [](double before, double own) { return std::max(before - own, 0.0); });
      if (gain > most && keys.size() + added <= max_programs)
        std::tie(next, most) = std::pair(program, gain);
    }
    if (!next) return chosen;
    choose(*next);
  }
}

std::vector<std::optional<std::size_t>> RangeMap::picks(
    const Table& times, const std::set<std::size_t>& programs) const {
  std::vector<std::optional<std::size_t>> found(cells_.size());
  for (std::size_t cell = 0; cell < cells_.size(); ++cell) {
    double best_us = unknown_us;
    for (std::size_t i = 0; i < entrants_.size(); ++i) {
      if (times[i][cell] < best_us && programs.contains(entrants_[i].program))
        std::tie(found[cell], best_us) = std::pair(i, times[i][cell]);
    }
    if (cell > 0 && found[cell] && found[cell - 1] &&
        times[*found[cell - 1]][cell] < as_good * best_us)
      found[cell] = found[cell - 1];
  }
  return found;
}

// The field is filled up with the best others. Nothing if all those given have raced there.
std::optional<RangeMap::Race> RangeMap::race_at(std::size_t cell, std::vector<std::size_t> field,
                                                const Table& times) const {
  std::erase_if(field, [&](std::size_t i) { return times[i][cell] == unknown_us; });
  const auto known = measured_.find(cell);
  const auto has_raced = [&](std::size_t i) {
    return known != measured_.end() && known->second.contains(i);
  };
  if (std::ranges::all_of(field, has_raced)) return std::nullopt;
  std::vector<std::size_t> order(entrants_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return times[i][cell]; });
  for (const std::size_t i : order) {
    if (field.size() >= field_size || times[i][cell] > contending * times[order.front()][cell])
      break;
    if (std::ranges::count(field, i) == 0) field.push_back(i);
  }
  return Race{cell, std::move(field)};
}

double RangeMap::distance_to_a_race(std::size_t cell, std::optional<std::size_t> entrant) const {
  double nearest = unknown_us;
  for (const auto& [other, times] : measured_) {
    if (!entrant || times.contains(*entrant)) nearest = std::min(nearest, distance(cell, other));
  }
  return nearest;
}

bool RangeMap::is_sampled() const {
  for (std::size_t cell = 0; cell < cells_.size(); ++cell) {
    if (distance_to_a_race(cell, std::nullopt) > sampled_within) return false;
  }
  return true;
}

std::optional<RangeMap::Race> RangeMap::next_race(bool thorough) {
  const Table times = expected_times();
  const auto chosen = picks(times, few_programs(times, Standing::unchecked));
  // Each by how far it is from what is known.
  std::multimap<double, Race, std::greater<>> at_steps, elsewhere;
  for (std::size_t cell = 0; cell < cells_.size(); ++cell) {
    if (!chosen[cell]) continue;
    const double unknown = distance_to_a_race(cell, chosen[cell]);
    if (unknown > (thorough ? 0 : sampled_within))
      elsewhere.emplace(unknown, Race{cell, {*chosen[cell]}});
    for (std::size_t axis = 0; axis < max_axes; ++axis) {
      const auto next = cells_.after(cell, axis);
      if (!next || !chosen[*next] || chosen[*next] == chosen[cell]) continue;
      for (const std::size_t side : {cell, *next})
        at_steps.emplace(distance_to_a_race(side, std::nullopt),
                         Race{side, {*chosen[cell], *chosen[*next]}});
    }
  }
  const bool samples =
      races_++ % 3 == 0 && !elsewhere.empty() && elsewhere.begin()->first > sampled_within;
  for (const auto* list : {samples ? &elsewhere : &at_steps, samples ? &at_steps : &elsewhere}) {
    for (const auto& entry : *list) {
      if (auto race = race_at(entry.second.cell, entry.second.field, times)) return race;
    }
  }
  return std::nullopt;
}

std::vector<Stretch> RangeMap::parts() const {
  const Table times = expected_times();
  auto chosen = picks(times, few_programs(times, Standing::checked));
  // Where time ran out before a much better config was checked, the cost model serves as before.
  const auto hoped = picks(times, few_programs(times, Standing::unchecked));
  for (std::size_t cell = 0; cell < cells_.size(); ++cell) {
    if (chosen[cell] && hoped[cell] && !is_checked(*hoped[cell]) &&
        times[*chosen[cell]][cell] > gain_of_tuning * times[*hoped[cell]][cell])
      chosen[cell].reset();
  }
  std::vector<Stretch> parts;
  for (const auto& [box, index] : cells_.joined(chosen)) {
    const Entrant& entrant = entrants_[index];
    parts.push_back({box, {entrant.family->name(), entrant.family->hash(), entrant.config}});
  }
  return parts;
}

}  // namespace clsweep
