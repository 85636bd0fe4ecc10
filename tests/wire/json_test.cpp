#include "wire/json.hpp"

#include "tests/support/fixtures.hpp"

namespace clsweep {

TEST(Json, RecordsSurviveARoundTrip) {
  const auto again = [](const json::value& value) { return parse_json(to_text(value)); };
  const Winner winner = winner_for(gpu(), "gemm m=64 n=64 k=64", "tiled", 1.25);
  Trial trial = trial_of(winner, Outcome::crashed);
  trial.message = "\"quoted\"\n";
  EXPECT_EQ(to_json(device_from(again(to_json(gpu())))), to_json(gpu()));
  EXPECT_EQ(to_json(winner_from(again(to_json(winner)))), to_json(winner));
  EXPECT_EQ(to_json(trial_from(again(to_json(trial)))), to_json(trial));
}

TEST(Json, StrayBytesAreReplacedAndNothingElseIsLost) {
  const auto again = [](const char* text) { return parse_json(to_text(json::string(text))); };
  EXPECT_EQ(again("é € 😀"), "é € 😀");
  EXPECT_EQ(again("caf\xE9"), "caf\uFFFD");
  EXPECT_EQ(again("\xF0\x9F\"x"), "\uFFFD\uFFFD\"x");      // cut short
  EXPECT_EQ(again("\xC0\x80"), "\uFFFD\uFFFD");            // too long
  EXPECT_EQ(again("\xED\xA0\x80"), "\uFFFD\uFFFD\uFFFD");  // a surrogate
}

TEST(Json, ErrorsNameTheField) {
  const auto with = [](const char* name, const json::value& value) {
    json::object object = to_json(winner_for(gpu(), "gemm m=64 n=64 k=64", "tiled", 1));
    object[name] = value;
    return [object] { winner_from(object); };
  };
  EXPECT_THAT(with("family", 3), fails_with("'family' must be text"));
  EXPECT_THAT(with("target", nullptr), fails_with("'target' is missing"));
  EXPECT_THAT(with("time_us", -1), fails_with("'time_us' must be above 0"));
  EXPECT_THAT(with("config", json::object{{"TILE_K", "8; evil()"}}),
              fails_with("'TILE_K' must be a whole number"));
  EXPECT_NO_THROW(with("from_a_later_release", 1)());
  EXPECT_THAT([] { parse_json(std::string(100'000, '[')); }, fails_with("too deep"));
}

}  // namespace clsweep
