#pragma once

#include <set>

#include "checking/case.hpp"
#include "wire/records.hpp"

namespace clsweep {

// Which config should serve each size of a range, by the cost model as races have corrected it, and
// which race would teach most. It stores and runs nothing.
class RangeMap {
 public:
  static constexpr std::size_t max_programs = 10;

  // Some configs, to be timed at one cell's largest size.
  struct Race {
    std::size_t cell;
    std::vector<std::size_t> field;
  };

  // Only configs that want this `copy` of a constant operand take part, since a plan has one.
  RangeMap(const Range& range, const Families& families, const Device& device,
           PreparedAs copy = PreparedAs::nothing);

  // A winner that has passed its checks on other shapes. If `adapts`, the model may vary its launch
  // parameters. Its own size runs its programs anyway, so they cost the range nothing.
  void enter_winner(const Family& family, const Config& config, bool adapts, bool serves_its_size);
  // Wherever one of them is the fastest.
  void enter_defaults(const Families& families);

  // Steps come first, where one config gives way to another. Unless `thorough`, cells far from any
  // step are only sampled.
  [[nodiscard]] std::optional<Race> next_race(bool thorough);
  [[nodiscard]] Case case_of(std::size_t entrant, std::size_t cell) const;
  // The times are of one race. Those of its field that lack one are not asked for again there.
  void observe(const Race& race, const std::map<std::size_t, double>& times);

  // Whether every cell has had a race near it.
  [[nodiscard]] bool is_sampled() const;

  // These hold for every entrant that runs the same programs.
  [[nodiscard]] bool is_checked(std::size_t entrant) const;
  void mark_checked(std::size_t entrant);
  void rule_out(std::size_t entrant);

  // With checked configs only. Sizes for which none of those is good are left out.
  [[nodiscard]] std::vector<Stretch> parts() const;

 private:
  enum class Standing : std::uint8_t { unchecked, checked, ruled_out };

  // Configs that differ only in how they are launched.
  struct Program {
    std::vector<std::string> keys;
    Standing standing = Standing::unchecked;
    bool is_free = false;
  };
  struct Entrant {
    const Family* family;
    Config config;
    std::size_t program;
    std::vector<double> estimates;  // by cell
  };
  using Table = std::vector<std::vector<double>>;  // by entrant and cell

  [[nodiscard]] const Offer* offer_in(std::size_t cell, const Family& family) const;
  std::optional<std::size_t> enter(const Family& family, const Config& config);
  [[nodiscard]] double distance(std::size_t a, std::size_t b) const;
  [[nodiscard]] Table expected_times() const;
  [[nodiscard]] std::set<std::size_t> few_programs(const Table& times, Standing least) const;
  [[nodiscard]] std::vector<std::optional<std::size_t>> picks(
      const Table& times, const std::set<std::size_t>& programs) const;
  [[nodiscard]] std::optional<Race> race_at(std::size_t cell, std::vector<std::size_t> field,
                                            const Table& times) const;
  [[nodiscard]] double distance_to_a_race(std::size_t cell,
                                          std::optional<std::size_t> entrant) const;

  Range range_;
  const Device& device_;
  PreparedAs copy_;
  Cells cells_;
  std::vector<std::array<double, max_axes>> places_;  // of cells, in doublings
  std::vector<std::vector<FamilyOffer>> offers_;      // by cell
  std::vector<Program> programs_;
  std::vector<Entrant> entrants_;
  std::map<std::size_t, std::map<std::size_t, double>> measured_;  // by cell and entrant
  std::int64_t races_ = 0;
};

}  // namespace clsweep
