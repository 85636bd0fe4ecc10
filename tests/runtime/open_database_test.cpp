#include "runtime/open_database.hpp"

#include "db/ranking.hpp"
#include "tests/support/fixtures.hpp"

namespace clsweep {
namespace {

class OpenDatabaseTest : public testing::Test {
 public:
  static Winner neighbour(const std::string& family, double time_us) {
    return winner_for(cpu(), "gemm m=64 n=64 k=64", family, time_us);
  }

  // As if the last writer had left long ago.
  void store_in(const fs::path& file, const std::string& family) {
    Store::for_writing(file).save(neighbour(family, 1));
    fs::last_write_time(file, fs::file_time_type::clock::now() - std::chrono::hours(++age));
  }

  std::string served() {
    Choice best;
    database.read([&](const Store& store) {
      had_index = store.index_slot() != nullptr;
      best = rank(store, built_in_families(), cpu(), parse_problem("gemm m=64 n=64 k=80"))
                 .choices.front();
    });
    return best.match == Match::by_default ? "default" : best.family;
  }

  TemporaryFolder folder;
  fs::path path = folder / "db";
  OpenDatabase database{path};
  int age = 0;
  bool had_index = false;
};

TEST_F(OpenDatabaseTest, FollowsAFileThatAppearsIsReplacedAndGoes) {
  EXPECT_EQ(served(), "default");
  store_in(path, "plain");
  EXPECT_EQ(served(), "plain");
  store_in(folder / "moved", "registers");
  fs::rename(folder / "moved", path);
  EXPECT_EQ(served(), "registers");
  store_in(folder / "copied", "skinny");
  fs::copy_file(folder / "copied", path, fs::copy_options::overwrite_existing);
  EXPECT_EQ(served(), "skinny");
  fs::remove(path);
  EXPECT_EQ(served(), "default");
}

TEST_F(OpenDatabaseTest, KeepsItsIndexBesideAWriterAndLetsThatEmptyItsLog) {
  store_in(path, "plain");
  served();
  EXPECT_EQ(served(), "plain");
  EXPECT_TRUE(had_index);
  {
    Store writer = Store::for_writing(path);
    writer.save(neighbour("registers", 0.5));
    EXPECT_EQ(served(), "registers");
    EXPECT_TRUE(had_index);
  }
  EXPECT_FALSE(fs::exists(folder / "db-wal"));
  EXPECT_EQ(served(), "registers");
}

TEST_F(OpenDatabaseTest, ReadsAgainWhatChangedMeanwhile) {
  store_in(path, "plain");
  std::vector<std::size_t> seen;
  database.read([&](const Store& store) {
    seen.push_back(store.winners({}).size());
    if (seen.size() == 1) store_in(path, "registers");
  });
  EXPECT_THAT(seen, testing::ElementsAre(1, 2));
}

}  // namespace
}  // namespace clsweep
