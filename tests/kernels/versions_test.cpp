#include "kernels/versions.hpp"

#include "kernels/fingerprint.hpp"
#include "kernels/source_text.hpp"
#include "tests/support/fixtures.hpp"

namespace clsweep {
namespace {

// A built-in family with a change made to its offers or its plans.
class Edited final : public Family {
 public:
  using PlanEdit = std::function<void(Plan&)>;
  using OfferEdit = std::function<void(Offer&)>;

  explicit Edited(
      PlanEdit edit_plan, OfferEdit edit_offer = [](Offer&) {})
      : Family("edited"), edit_plan_(std::move(edit_plan)), edit_offer_(std::move(edit_offer)) {}

  [[nodiscard]] bool built_in() const override { return false; }

 private:
  [[nodiscard]] Answer make_offer(const Problem& problem, const Device& device) const override {
    Answer answer = family_named("registers").offer(problem, device);
    if (auto* offer = std::get_if<Offer>(&answer)) edit_offer_(*offer);
    return answer;
  }

  [[nodiscard]] Plan make_plan(const Problem& problem, const Call& call, const Device& device,
                               const Config& config) const override {
    Plan plan = family_named("registers").plan(problem, call, device, config);
    edit_plan_(plan);
    return plan;
  }

  PlanEdit edit_plan_;
  OfferEdit edit_offer_;
};

TEST(Fingerprint, FollowsWhatAFamilyGeneratesAndNothingElse) {
  const std::string original = Edited([](Plan&) {}).hash();
  const auto changes = [&](const std::function<void(Launch&)>& edit) {
    return Edited([&](Plan& plan) { edit(plan.launches.front()); }).hash() != original;
  };
  EXPECT_FALSE(
      changes([](Launch& l) { l.program.text += "\n\n  // a \" comment\n/* and\nanother */"; }));
  EXPECT_TRUE(changes([](Launch& l) { l.program.text += "constant int x = 1;"; }));
  EXPECT_TRUE(changes([](Launch& l) { l.program.options += " -cl-mad-enable"; }));
  EXPECT_TRUE(changes([](Launch& l) { ++l.groups; }));
  EXPECT_TRUE(changes([](Launch& l) { l.arguments.front() = std::int32_t{-1}; }));
  // As a change to the unroller would.
  EXPECT_TRUE(changes(
      [](Launch& l) { l.program.text += contains(l.program.text, "#define TURN_") ? ";" : ""; }));
  const auto other_habits = [](Offer& offer) {
    offer.default_config.at("BAND") = 4;
    offer.space.prefer("nothing", 0);
  };
  EXPECT_EQ(Edited([](Plan&) {}, other_habits).hash(), original);
}

TEST(Fingerprint, SamplesEveryFamily) {
  std::set<std::string> seen{hash_of("")};
  for (const auto& family : built_in_families()) {
    const std::string fingerprint = fingerprint_of(*family);
    EXPECT_TRUE(seen.insert(fingerprint).second) << family->name();
    EXPECT_EQ(family->hash(), version_of(family->name(), fingerprint));
  }
}

TEST(Versions, AMalformedListIsRefused) {
  for (const char* text : {"tiled", "tiled:", ":1", "a:1,,b:2"})
    EXPECT_THAT([&] { parse_versions(text); }, fails_with("FAMILY:HASH"));
}

TEST(SourceText, CommentsGoButNotFromStrings) {
  EXPECT_EQ(bare_code("a  // b\n  c(\"// \\\" d\");\n#define E \\\n  1 // f\n\ng /* h */ i"),
            "a c(\"// \\\" d\"); #define E 1\ng i");
}

}  // namespace

}  // namespace clsweep
