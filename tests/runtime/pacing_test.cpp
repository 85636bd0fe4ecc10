#include <thread>

#include "os/clock.hpp"
#include "tests/runtime/application.hpp"

namespace clsweep {
namespace {

bool completes_unaided(cl_event event) {
  for (const double start = now(); now() - start < 60;) {
    if (opencl::info<cl_int>("info", clGetEventInfo, event,
                             cl_event_info{CL_EVENT_COMMAND_EXECUTION_STATUS}) == CL_COMPLETE)
      return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return false;
}

// scripts/check-drivers runs this on rusticl.
TEST(Pacing, RusticlStartsALongRunOfCallsBeforeAnyoneWaits) {
  auto* const device = opencl::all_devices().at(0);
  if (opencl::describe(device).platform != "rusticl") GTEST_SKIP() << "needs rusticl";
  const TemporaryFolder folder;
  const Application application{.device = device};
  cl_command_queue queue = application.queue.get();
  const Handle library = handle_for(folder / "db");
  Product product(application, "gemm m=8 n=8 k=8");

  cl_event done = nullptr;
  product.args.event = &done;
  library.gemm(queue, product.desc, product.args);
  const opencl::Event first(done);
  product.args.event = nullptr;
  for (int call = 0; call < 30; ++call) library.gemm(queue, product.desc, product.args);
  EXPECT_TRUE(completes_unaided(first.get()));
  EXPECT_EQ(product.fault(queue), "");
}

}  // namespace
}  // namespace clsweep
