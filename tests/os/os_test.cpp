#include <fstream>

#include "os/system.hpp"
#include "tests/support/fixtures.hpp"

namespace clsweep {

TEST(Cache, ADamagedEntryIsAMiss) {
  const TemporaryFolder folder;
  const fs::path entry = cache_entry(folder / "cache", "shelf", "key");
  const std::string bytes("a\0\nb", 4);
  EXPECT_EQ(read_cache_entry(entry), std::nullopt);
  write_cache_entry(entry, bytes);
  EXPECT_EQ(read_cache_entry(entry), bytes);
  std::ofstream(entry, std::ios::app) << "x";
  EXPECT_EQ(read_cache_entry(entry), std::nullopt);
}

TEST(Cache, TrimmingRemovesTheOldest) {
  const TemporaryFolder folder;
  for (int age = 0; age < 3; ++age) {
    const fs::path file = folder / std::to_string(age);
    std::ofstream(file) << std::string(100, 'x');
    fs::last_write_time(file, fs::last_write_time(file) - std::chrono::hours(age));
  }
  trim_cache(folder / "", 250);
  EXPECT_TRUE(fs::exists(folder / "1"));
  EXPECT_FALSE(fs::exists(folder / "2"));
}

TEST(Files, AFailedWriteLeavesTheOldFile) {
  const TemporaryFolder folder;
  write_cache_entry(folder / "file", "old");
  EXPECT_THROW(
      replace_file(folder / "file", [](std::ostream& out) { out.setstate(std::ios::badbit); }),
      std::system_error);
  EXPECT_EQ(read_cache_entry(folder / "file"), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder / ""), {}), 1);
}

TEST(Hash, NeverChanges) { EXPECT_EQ(hash_of(""), "2d06800538d394c2"); }

TEST(MachineLock, SharersKeepOutAnExclusiveHolder) {
  using Mode = os::MachineLock::Mode;
  const os::MachineLock wanting("test");
  {
    const os::MachineLock first("test");
    const os::MachineLock second("test");
    EXPECT_TRUE(first.try_lock(Mode::shared));
    EXPECT_TRUE(second.try_lock(Mode::shared));
    EXPECT_FALSE(wanting.try_lock(Mode::exclusive));
  }
  EXPECT_TRUE(wanting.try_lock(Mode::exclusive));
}

}  // namespace clsweep
