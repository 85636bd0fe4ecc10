#include <unistd.h>

#include "db/intake.hpp"
#include "db/waiting.hpp"
#include "tests/support/fixtures.hpp"

namespace clsweep {
namespace {

void save_winner(Store& store, int m) {
  store.save(winner_for(gpu(), "gemm m=" + std::to_string(m) + " n=8 k=8", "plain", 1));
}

// Opens it as one who must make no file beside it.
Store as_guest(const fs::path& path) {
  const auto folder = path.parent_path();
  if (geteuid() == 0) {
    EXPECT_EQ(chown(path.c_str(), 65534, 65534), 0);
  }
  fs::permissions(folder, fs::perms::owner_write, fs::perm_options::remove);
  Store store = Store::for_reading(path);
  fs::permissions(folder, fs::perms::owner_write, fs::perm_options::add);
  return store;
}

TEST(Guest, SeesWritersThatCameAndWentAndOnesThatStay) {
  const TemporaryFolder folder;
  Store::for_writing(folder / "db");
  fs::last_write_time(folder / "db", fs::file_time_type::clock::now() - std::chrono::hours(1));
  const Store guest = as_guest(folder / "db");
  EXPECT_EQ(guest.winners({}).size(), 0);
  EXPECT_FALSE(fs::exists(folder / "db-wal"));
  {
    Store writer = Store::for_writing(folder / "db");
    save_winner(writer, 1);
  }
  EXPECT_FALSE(fs::exists(folder / "db-wal"));
  EXPECT_EQ(guest.winners({}).size(), 1);
  Store writer = Store::for_writing(folder / "db");
  for (const int m : {2, 3}) {
    save_winner(writer, m);
    EXPECT_EQ(guest.winners({}).size(), m);
  }
  EXPECT_FALSE(guest.connection().has_moved());
}

TEST(Guest, IsToldIfTheFileChangesUnderIt) {
  const TemporaryFolder folder;
  Store::for_writing(folder / "db");
  fs::last_write_time(folder / "db", fs::file_time_type::clock::now() - std::chrono::hours(1));
  const Store guest = as_guest(folder / "db");
  const auto write = [&] {
    Store writer = Store::for_writing(folder / "db");
    save_winner(writer, 1);
  };
  EXPECT_THAT([&] { guest.transaction(sqlite::Access::read, write); },
              fails_with<sqlite::Error>("was written while it was read"));
  EXPECT_EQ(guest.winners({}).size(), 1);
}

TEST(Sharing, TheFileAloneIsWholeThoughAReaderStays) {
  const TemporaryFolder folder;
  Store::for_writing(folder / "db");
  const Store reader = Store::for_reading(folder / "db");
  {
    Store writer = Store::for_writing(folder / "db");
    save_winner(writer, 1);
  }
  EXPECT_EQ(reader.winners({}).size(), 1);
  fs::copy_file(folder / "db", folder / "copy");
  EXPECT_EQ(Store::for_reading(folder / "copy").winners({}).size(), 1);
}

TEST(Sharing, TheHookHearsALongWaitStartAndEnd) {
  using Stage = sqlite::LongWait::Stage;
  const TemporaryFolder folder;
  const Store holder = Store::for_writing(folder / "db");
  Store waiter = Store::for_writing(folder / "db");
  holder.connection().script("BEGIN IMMEDIATE");
  std::vector<Stage> stages;
  const auto earlier = sqlite::on_long_wait([&](const sqlite::LongWait& wait) {
    stages.push_back(wait.stage);
    EXPECT_GE(wait.seconds, 1);
    if (wait.stage == Stage::started) holder.connection().script("COMMIT");
  });
  save_winner(waiter, 1);
  sqlite::on_long_wait(earlier);
  EXPECT_THAT(stages, testing::ElementsAre(Stage::started, Stage::succeeded));
}

TEST(Sharing, OthersCanWriteDuringAnIntake) {
  const TemporaryFolder folder;
  Store store = Store::for_writing(folder / "db");
  Store other = Store::for_writing(folder / "db");
  Intake intake(store, built_in_families());
  intake.add(gpu());
  Trial large = trial_of(winner_for(gpu(), "gemm m=8 n=8 k=8", "plain", 1));
  large.message.resize(2 << 20, 'x');
  intake.add(large);
  EXPECT_TRUE(other.find_trial(large.subject));
  save_winner(other, 1);
  EXPECT_EQ(intake.finish().trials, 1);
}

}  // namespace
}  // namespace clsweep
