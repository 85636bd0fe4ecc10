#include <fstream>

#include "db/exchange.hpp"
#include "db/intake.hpp"
#include "db/jobs.hpp"
#include "db/misses.hpp"
#include "tests/support/fixtures.hpp"

namespace clsweep {
namespace {

std::string exported(const Store& store) {
  std::ostringstream out;
  export_json(store, {}, out);
  return out.str();
}

std::string bytes_of(const fs::path& path) {
  return (std::ostringstream() << std::ifstream(path, std::ios::binary).rdbuf()).str();
}

Store filled() {
  Store store = Store::empty();
  for (const Device& device : {gpu(), cpu()}) {
    Winner winner = winner_for(device, "gemm m=64 n=64 k=64", "tiled", 1.0 / 3);
    winner.origin = device.type == DeviceType::cpu ? Origin{"o'brien\"; DROP TABLE trials", 500}
                                                   : Origin{"gpu-box", 2000};
    store.merge(device);
    store.save(winner);
    store.save(trial_of(winner));
  }
  return store;
}

TEST(Store, RefusesOtherFilesAndLeavesThemUnchanged) {
  const TemporaryFolder folder;
  std::ofstream(folder / "text") << "some notes that are not a database at all";
  std::ofstream(folder / "byte") << "x";
  sqlite::Connection(folder / "foreign", sqlite::Access::write).script("CREATE TABLE t (x)");
  Store::for_writing(folder / "newer");
  sqlite::Connection(folder / "newer", sqlite::Access::write).script("PRAGMA user_version = 99");
  for (const std::string name : {"text", "byte", "foreign", "newer"}) {
    const std::string before = bytes_of(folder / name);
    const auto refusal = fails_with(name == "newer" ? "format 99" : "not a clsweep database");
    EXPECT_THAT([&] { Store::for_reading(folder / name); }, refusal);
    EXPECT_THAT([&] { Store::for_writing(folder / name); }, refusal);
    EXPECT_EQ(bytes_of(folder / name), before);
  }
}

TEST(Store, ReadingMakesNoFile) {
  const TemporaryFolder folder;
  EXPECT_TRUE(Store::for_reading(folder / "none").winners({}).empty());
  EXPECT_FALSE(fs::exists(folder / "none"));
}

// The files of each released format stay as they are, and every later release must open them whole.
TEST(Store, OpensFormat1) {
  const TemporaryFolder folder;
  sqlite::Connection(folder / "old", sqlite::Access::write)
      .script(bytes_of(TEST_DATA "/format-1.sql"));
  Store imported = Store::empty();
  const Counts counts = merge(imported, parse_export(bytes_of(TEST_DATA "/format-1.json")));
  EXPECT_EQ(std::tuple(counts.targets, counts.trials, counts.winners), std::tuple(1, 4, 1));
  EXPECT_EQ(exported(Store::for_reading(folder / "old")), exported(imported));
  EXPECT_FALSE(Store::for_reading(folder / "old").has_failed(imported.winners({}).at(0).subject));
  EXPECT_FALSE(Store::for_reading(folder / "old").has_format(2));
  EXPECT_EQ(exported(Store::for_writing(folder / "old")), exported(imported));
  EXPECT_TRUE(Store::for_reading(folder / "old").has_format(2));
}

TEST(Store, OpensFormat2) {
  const TemporaryFolder folder;
  sqlite::Connection(folder / "old", sqlite::Access::write)
      .script(bytes_of(TEST_DATA "/format-2.sql"));
  Store imported = Store::empty();
  EXPECT_EQ(merge(imported, parse_export(bytes_of(TEST_DATA "/format-2.json"))).comparisons, 1);
  const Store store = Store::for_writing(folder / "old");
  EXPECT_EQ(exported(store), exported(imported));
  EXPECT_EQ(find_job(store, 1).value().state, JobState::done);
  EXPECT_EQ(details_of(store, 1).results.size(), 1);
  EXPECT_EQ(list_misses(store, std::nullopt, 9).at(0).calls, 7);
}

TEST(Store, PrunesByTargetHostOrAge) {
  for (const Filter& filter : {Filter{.target = cpu().target},
                               {.host = "o'brien\"; DROP TABLE trials"},
                               {.before = 1000}}) {
    Store store = filled();
    const Counts removed = store.prune(filter);
    EXPECT_EQ(std::tuple(removed.targets, removed.trials, removed.winners), std::tuple(1, 1, 1));
    EXPECT_EQ(store.winners({}).at(0).subject.target, gpu().target);
  }
  EXPECT_EQ(filled().prune({.host = "gpu-box", .before = 1000}).trials, 0);
}

TEST(Store, KeepsComparisonsThroughExportMergeAndPrune) {
  const StoredComparison older{gpu().target, cpu().target, {"a", 100}, "{\"x\": 1.50}"};
  const StoredComparison newer{"elsewhere", cpu().target, {"a", 200}, "{}"};
  Store store = filled();
  EXPECT_TRUE(store.merge(older));
  EXPECT_TRUE(store.merge(newer));
  EXPECT_FALSE(store.merge(older));
  EXPECT_EQ(store.comparisons({.target = cpu().target}).at(0).first_target, "elsewhere");
  EXPECT_EQ(store.comparisons({.target = gpu().target}).size(), 1);
  EXPECT_TRUE(store.comparisons({.problem = "gemm m=64 n=64 k=64"}).empty());

  Store copy = Store::empty();
  EXPECT_EQ(merge(copy, parse_export(exported(store))).comparisons, 2);
  EXPECT_EQ(merge(copy, store).comparisons, 0);
  EXPECT_EQ(copy.comparisons({}).at(1).document, older.document);
  EXPECT_EQ(copy.prune({.before = 150}).comparisons, 1);
  // The comparison that is left still needs its target's description.
  EXPECT_EQ(copy.prune({.host = "o'brien\"; DROP TABLE trials"}).targets, 0);
}

TEST(Exchange, ImportingTwiceChangesNothing) {
  Store store = Store::empty();
  const std::string text = exported(filled());
  EXPECT_EQ(merge(store, parse_export(text)).winners, 2);
  EXPECT_EQ(exported(store), text);
  for (const Counts& again : {merge(store, parse_export(text)), merge(store, filled())}) {
    EXPECT_EQ(again.targets + again.trials + again.winners, 0);
  }
}

TEST(Exchange, KeepsTheFasterWinnerAndAnyWrongResult) {
  Store store = Store::empty();
  const auto with_time = [](double time) {
    return winner_for(gpu(), "gemm m=64 n=64 k=64", "tiled", time);
  };
  EXPECT_TRUE(store.merge(with_time(2)));
  EXPECT_FALSE(store.merge(with_time(3)));
  EXPECT_TRUE(store.merge(with_time(1)));
  EXPECT_TRUE(store.merge(trial_of(with_time(1), Outcome::wrong)));
  Trial later = trial_of(with_time(1));
  later.origin.at += 1000;
  EXPECT_FALSE(store.merge(later));
  EXPECT_TRUE(store.has_failed(later.subject));
}

TEST(Exchange, RefusesDamagedAndNewerFiles) {
  const auto with = [text = exported(filled())](const std::string& part, const std::string& other) {
    return [=] { parse_export(std::string(text).replace(text.rfind(part), part.size(), other)); };
  };
  EXPECT_THAT(with("\"version\":1", "\"version\":2"), fails_with("version 2"));
  EXPECT_THAT(with("\"ok\"", "\"fine\""), fails_with("trials[1]: field 'outcome'"));
  EXPECT_THAT(with("]}", ""), fails_with("not valid JSON"));
  EXPECT_THAT(with("\"target\":\"", "\"target\":\"x"), fails_with("not among 'targets'"));
}

}  // namespace
}  // namespace clsweep
