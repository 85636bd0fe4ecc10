// Apart from the other tests, so that scripts/check-threads can run it under ThreadSanitizer.
#include <fstream>
#include <latch>
#include <thread>

#include "tests/runtime/application.hpp"

namespace clsweep {

TEST(Threads, EightOnTwoContextsFromAColdStart) {
  const TemporaryFolder folder;
  const std::array<std::string, 2> problems{"gemm m=20 n=24 k=200 batch=3",
                                            "gemm m=33 n=47 k=21 type=f16"};
  store_split_winner(folder / "db", problems[0]);
  const std::string database = folder / "db";
  const std::string record = folder / "record";
  Options options;
  options.server = "";
  options.database = database.c_str();
  options.record = record.c_str();
  std::optional<Handle> library(options);
  const std::array<Application, 2> applications;
  std::latch start(8);
  std::vector<std::jthread> threads(8);
  for (std::size_t i = 0; i < threads.size(); ++i) {
    threads[i] = std::jthread([&, i] {
      const Application& application = applications.at(i % 2);
      const auto own = application.new_queue(0);
      cl_command_queue queue = i < 4 ? application.queue.get() : own.get();
      start.arrive_and_wait();
      for (std::size_t call = 0; call < 10; ++call) {
        const Product product(application, problems.at((i / 2 + call) % 2),
                              16 * static_cast<int>(i));
        if (call % 3 == 0) {
          library->plan(queue, product.desc).run(queue, product.args);
        } else {
          library->gemm(queue, product.desc, product.args);
        }
        EXPECT_EQ(product.fault(queue), "");
      }
    });
  }
  threads.clear();
  library.reset();
  std::ostringstream recorded;
  recorded << std::ifstream(record).rdbuf();
  for (const auto& problem : problems)
    EXPECT_THAT(recorded.str(), HasSubstr(problem + " count=40"));
}

}  // namespace clsweep
