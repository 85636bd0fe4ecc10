#include "db/intake.hpp"
#include "db/pages.hpp"
#include "db/vetting.hpp"
#include "tests/tuner/simulation.hpp"

namespace clsweep {
namespace {

struct Killed {};

// Some machines with the same device and a database each. A few configs are really at fault.
class Fleet {
 public:
  explicit Fleet(std::uint64_t seed) : random_(seed) {
    for (int i = 0; i < 3; ++i) stores_.push_back(Store::empty());
    for (Config* config : {&wrong_, &wrong_on_odd_, &crashing_})
      *config = {{"X", 3 + below(3)}, {"Y", 2 + below(3)}};
  }

  void step() {
    const int here = below(3);
    Store& store = stores_[here];
    const Store& other = stores_[(here + 1 + below(2)) % 3];
    const int kind = below(8);
    if (kind < 5) sweep_with_faults(store);
    if (kind == 5) merge(store, other);
    if (kind > 5) push(other, store, kind == 6);
  }

  void check() {
    for (std::size_t s = 0; s < stores_.size(); ++s) {
      for (const Gemm& shape : shapes_) {
        SCOPED_TRACE(to_string(shape) + " in database " + std::to_string(s));
        const auto choices = rank(stores_[s], families_, gpu(), shape).choices;
        for (const Choice& choice : choices) {
          EXPECT_NE(choice.config, wrong_);
          EXPECT_NE(choice.config, crashing_);
          EXPECT_TRUE(choice.config != wrong_on_odd_ || choice.match == Match::exact);
          EXPECT_FALSE(stores_[s].has_failed(
              {gpu().target, to_string(shape), choice.family, choice.family_hash, choice.config}));
        }
        const Choice& first = choices.front();
        EXPECT_TRUE(first.match != Match::by_default || first.family == "fast");
        const double time = first.match == Match::exact
                                ? true_time_us(shape, first.family, first.config)
                                : INFINITY;
        double& sound = best_sound_us_.try_emplace({s, shape}, INFINITY).first->second;
        EXPECT_LE(time, sound);
        if (first.config != wrong_on_odd_) sound = time;
        tuned_ += first.match == Match::exact ? 1 : 0;
      }
    }
  }

  [[nodiscard]] int times_seen_tuned() const { return tuned_; }

 private:
  int below(int limit) { return static_cast<int>(random_() % limit); }

  [[nodiscard]] std::optional<Report> own_fault(const Request& request) const {
    const Case& subject = request.subject;
    const bool odd = std::get<Gemm>(subject.problem).m % 2 == 1;
    if (request.action == Action::build) return std::nullopt;
    if (subject.config == crashing_)
      return Report{Outcome::crashed, "the worker ended with signal 11"};
    if (request.action == Action::check &&
        (subject.config == wrong_ || (odd && subject.config == wrong_on_odd_)))
      return Report{Outcome::wrong};
    return std::nullopt;
  }

  void sweep_with_faults(Store& store) {
    Simulation device;
    device.options.budget_seconds = 2 + below(4);
    device.options.seed = random_();
    device.options.retry_failed = below(4) == 0;
    const int odds = std::array{1, 5, 40, 1000}.at(below(4));
    const double end = below(3) == 0 ? below(30) / 10.0 : INFINITY;
    const bool killed = below(2) == 0;
    device.options.interrupted = [&] { return !killed && device.seconds() > end; };
    std::vector<Trial> under_way;
    device.fault = [&](const Request& request) -> std::optional<Report> {
      if (killed && device.seconds() > end && request.action != Action::build) {
        store.each_trial({}, [&](const Trial& trial) {
          if (trial.outcome == Outcome::started) under_way.push_back(trial);
        });
        throw Killed();
      }
      if (below(odds) != 0) return own_fault(request);
      if (below(2) == 0) return Report{Outcome::out_of_memory};
      device.pass(0.9);  // a pause that was taken for a hang
      return Report{Outcome::timeout};
    };
    Workload workload{{shapes_.at(below(3))}};
    if (below(3) == 0) workload = {{shapes_[0]}, {shapes_[1]}};
    try {
      device.run(store, workload);
    } catch (const Killed&) {
      for (const Trial& trial : under_way) store.save(trial);  // No destructor would have run.
    }
  }

  void push(const Store& from, Store& to, bool only_failures) const {
    Page page = page_at(from, {.only_failed_trials = only_failures}, "");
    ASSERT_EQ(page.next, "");
    EXPECT_THAT(remove_unsound(page.contents, families_), testing::IsEmpty());
    merge(to, page.contents);
  }

  std::mt19937_64 random_;
  Families families_ = toy_families();
  std::array<Gemm, 3> shapes_{{{.m = 512, .n = 512, .k = 512},
                               {.m = 600, .n = 512, .k = 512},
                               {.m = 256, .n = 512, .k = 512}}};
  Config wrong_, wrong_on_odd_, crashing_;
  std::vector<Store> stores_;
  std::map<std::pair<std::size_t, Gemm>, double> best_sound_us_;
  int tuned_ = 0;
};

// CLSWEEP_HISTORIES asks for more of them.
TEST(Histories, NoFaultMakesAnythingWorse) {
  const int histories = std::stoi(os::environment("CLSWEEP_HISTORIES").value_or("10"));
  int tuned = 0;
  for (int seed = 1; seed <= histories; ++seed) {
    Fleet fleet(seed);
    for (int step = 0; step < 25 && !HasFailure(); ++step) {
      SCOPED_TRACE("seed " + std::to_string(seed) + ", step " + std::to_string(step));
      fleet.step();
      fleet.check();
    }
    tuned += fleet.times_seen_tuned();
  }
  EXPECT_GT(tuned, 50 * histories);
}

}  // namespace

}  // namespace clsweep
