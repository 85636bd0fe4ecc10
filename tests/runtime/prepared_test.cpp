// A plan's copy of a constant operand.
#include <fmt/core.h>

#include "tests/runtime/application.hpp"

namespace clsweep {
namespace {

class Prepared : public WithLibrary {
 public:
  [[nodiscard]] opencl::Buffer buffer_of(std::size_t bytes) const {
    return opencl::create_buffer(application.context.get(), bytes);
  }

  void spoil(cl_mem buffer) const {
    const cl_uchar ones = 0xff;
    opencl::check(clEnqueueFillBuffer(queue, buffer, &ones, 1, 0,
                                      opencl::buffer_info<std::size_t>(buffer, CL_MEM_SIZE), 0,
                                      nullptr, nullptr),
                  "fill");
  }

  void store(const std::string& problem, const std::string& family, double us,
             const Config& changes = {}) const {
    Store::for_writing(folder / "db")
        .save(winner_for(opencl::describe(pocl_device()), problem, family, us, changes));
  }
};

TEST_F(Prepared, TheOriginalMayGoAndEverySizeOfARangeReadsTheOneCopy) {
  for (const std::string keys : {"tb=1", "tb=1 btype=q4_0 act=leaky_relu"}) {
    const auto product = [&](int rows) {
      return Product(application, fmt::format("gemm m={} n=50 k=96 const=b {}", rows, keys), 2);
    };
    Product largest = product(40);
    PlanHandle plan = library.plan(queue, largest.desc);
    PrepareArgs weights(largest.args.b);
    weights.offset = largest.args.offset_b;
    plan.prepare(queue, weights);
    spoil(largest.args.b);
    largest.buffers.erase(Role::b);
    for (const int rows : {40, 1, 7}) {
      Product call = product(rows);
      call.args.b = nullptr;
      call.args.m = rows;
      plan.run(queue, call.args);
      EXPECT_EQ(call.fault(queue), "") << keys << " at " << rows;
    }
  }
}

TEST_F(Prepared, ItTakesNewValuesInTheCallersMemoryAndACallMayStillPassItsOwn) {
  const std::string text = "conv n=1 c=16 h=9 w=9 k=16 r=3 s=3 pad=1 const=filter";
  store(text, "winograd-cpu", 1);
  const Convolution first(application, text), second(application, text, 0, false, Inputs::integer);
  PlanHandle plan = library.plan(queue, first.desc);
  EXPECT_GE(plan.info().prepared_bytes, 36 * 16 * 16 * sizeof(float));
  const opencl::Buffer memory = buffer_of(plan.info().prepared_bytes);
  for (const Convolution* conv : {&first, &second}) {
    PrepareArgs filter(conv->args.filter);
    filter.memory = memory.get();
    plan.prepare(queue, filter);
    ConvArgs args = conv->args;
    args.filter = nullptr;
    plan.run(queue, args);
    EXPECT_EQ(conv->fault(queue, false), "");
  }
  spoil(memory.get());
  spoil(first.args.output);
  plan.run(queue, first.args);
  EXPECT_EQ(first.fault(queue, false), "");
}

TEST_F(Prepared, ARefreshKeepsToTheCopyUntilItIsMadeAgain) {
  const std::string text = "conv n=1 c=16 h=9 w=9 k=16 r=3 s=3 pad=1 const=filter";
  store(text, "winograd-cpu", 2, {{"TILE", 2}});
  const Convolution conv(application, text);
  ConvArgs args = conv.args;
  args.filter = nullptr;
  PlanHandle plan = library.plan(queue, conv.desc);
  plan.prepare(queue, PrepareArgs(conv.args.filter));
  const auto expect_run_by = [&](const char* family) {
    EXPECT_STREQ(plan.info().family, family);
    spoil(args.output);
    plan.run(queue, args);
    EXPECT_EQ(conv.fault(queue, false), "");
  };
  store(text, "naive", 1);
  plan.refresh();
  expect_run_by("winograd-cpu");
  EXPECT_EQ(plan.info().prepared_bytes, 9 * 16 * 16 * sizeof(float));
  plan.prepare(queue, PrepareArgs(conv.args.filter));
  expect_run_by("naive");
}

TEST_F(Prepared, AnOutOfOrderQueueFollowsItsEvents) {
  const opencl::Queue loose = application.new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  Product product(application, "gemm m=5 n=30 k=40 type=i8 out=f32 scale=1 bias=1 const=a");
  PlanHandle plan = library.plan(loose.get(), product.desc);
  const auto gate =
      opencl::create<opencl::Event>("event", clCreateUserEvent, application.context.get());
  cl_event opened = gate.get(), ready = nullptr;
  PrepareArgs weights(std::exchange(product.args.a, nullptr));
  std::tie(weights.wait_count, weights.wait_list, weights.event) = std::tuple(1, &opened, &ready);
  plan.prepare(loose.get(), weights);
  const opencl::Event owned(ready);
  std::tie(product.args.wait_count, product.args.wait_list) = std::tuple(1, &ready);
  plan.run(loose.get(), product.args);
  clSetUserEventStatus(opened, CL_COMPLETE);
  EXPECT_EQ(product.fault(loose.get()), "");
}

TEST_F(Prepared, MistakesAreNamedAndLoseNothing) {
  const Product product(application, "gemm m=2 n=16 k=64 btype=q8_0 tb=1 const=b");
  PlanHandle plan = library.plan(queue, product.desc);
  GemmArgs args = product.args;
  args.b = nullptr;
  EXPECT_THAT([&] { plan.run(queue, args); },
              fails_with<Error>("B is null, and no plan has prepared it"));
  EXPECT_THAT([&] { library.gemm(queue, product.desc, args); },
              fails_with<Error>("no plan has prepared it"));
  plan.prepare(queue, PrepareArgs(product.args.b));

  const opencl::Buffer small = buffer_of(100);
  const auto refuses = [&](const auto& edit, const char* cause) {
    PrepareArgs wrong(product.args.b);
    edit(wrong);
    EXPECT_THAT([&] { plan.prepare(queue, wrong); }, fails_with<Error>(cause));
  };
  refuses([&](auto& wrong) { wrong.operand = small.get(); },
          "B has 100 bytes, but the call needs 1088");
  refuses([&](auto& wrong) { wrong.memory = small.get(); }, "the prepared copy has 100 bytes");
  refuses([&](auto& wrong) { wrong.memory = wrong.operand; }, "overlaps the operand");
  refuses([&](auto& wrong) { wrong.offset = 16; }, "the offset 16 is no multiple of 32");
  for (const auto& [k, cause] :
       {std::pair{32, "pass B itself"}, {48, "k=48 is no multiple of 32"}}) {
    GemmArgs shorter = args;
    shorter.k = k;
    EXPECT_THAT([&] { plan.run(queue, shorter); }, fails_with<Error>(cause));
  }
  PlanHandle varying = library.plan(queue, GemmDesc(2, 16, 64));
  EXPECT_THAT([&] { varying.prepare(queue, PrepareArgs(product.args.b)); },
              fails_with<Error>("no constant operand"));

  plan.run(queue, args);
  EXPECT_EQ(product.fault(queue), "");
}

TEST_F(Prepared, InfoOfTheFirstReleasesSizeIsNotOverrun) {
  clsweep_plan plan = nullptr;
  const Product product(application, "gemm m=2 n=16 k=64 const=b");
  ASSERT_EQ(clsweep_plan_gemm(library.get(), queue, &product.desc, &plan), CLSWEEP_OK);
  clsweep_plan_info info{.size = offsetof(clsweep_plan_info, prepared_bytes), .prepared_bytes = 7};
  EXPECT_EQ(clsweep_plan_get_info(plan, &info), CLSWEEP_OK);
  EXPECT_STREQ(info.match, "default");
  EXPECT_EQ(info.prepared_bytes, 7);
  clsweep_plan_destroy(plan);
}

}  // namespace
}  // namespace clsweep
