#include <cstring>
#include <fstream>

#include "tests/runtime/application.hpp"

namespace clsweep {
namespace {

constexpr const char* deep = "gemm m=20 n=24 k=200 batch=3";
constexpr const char* layer = "conv n=3 c=16 h=8 w=8 k=16 r=3 s=3 pad=1";

class LibraryTest : public testing::Test {
 public:
  TemporaryFolder folder;
  Application application;
  cl_command_queue queue = application.queue.get();
  Handle library = handle_for(folder / "db");

  void store_winograd_winner() const {
    Store::for_writing(folder / "db")
        .save(winner_for(opencl::describe(pocl_device()), layer, "winograd-cpu", 1));
  }
};

TEST_F(LibraryTest, RunsEveryTypeWithOffsetsGapsAndBeta) {
  for (const std::string rest :
       {"", "type=f64 layout=col ta=1 bias=m", "type=f16 tb=1 bias=1 act=gelu", "type=bf16 batch=2",
        "type=tf32", "type=i8 act=relu", "type=i8 out=i8 bias=1"}) {
    const Product product(application, "gemm m=33 n=47 k=21 " + rest, 19, true);
    library.gemm(queue, product.desc, product.args);
    EXPECT_EQ(product.fault(queue), "") << rest;
  }
}

TEST_F(LibraryTest, OneProblemServesChangingOffsetsAndTheSharedHandleWorks) {
  for (const int offset : {0, 16, 3}) {
    const Product product(application, "gemm m=1 n=1 k=1", offset);
    ASSERT_EQ(clsweep_gemm(nullptr, queue, &product.desc, &product.args), CLSWEEP_OK);
    EXPECT_EQ(product.fault(queue), "");
  }
}

TEST_F(LibraryTest, AlphaOfZeroReadsNeitherAnorB) {
  Product product(application, "gemm m=8 n=8 k=8", 0, true);
  const float not_a_number = NAN;
  clEnqueueWriteBuffer(queue, product.args.a, CL_TRUE, 0, sizeof(float), &not_a_number, 0, nullptr,
                       nullptr);
  product.args.alpha = 0;
  product.args.beta = 1;
  library.gemm(queue, product.desc, product.args);
  EXPECT_EQ(product.output(queue), product.reference->contents(Role::c));
}

TEST_F(LibraryTest, TakesBuffersOverUnalignedHostMemory) {
  Product product(application, "gemm m=32 n=32 k=32 type=f16");
  auto bytes = product.reference->contents(Role::c);
  bytes.resize(bytes.size() + 2);
  auto& buffer = product.buffers[Role::c];
  buffer = opencl::create<opencl::Buffer>("buffer", clCreateBuffer, application.context.get(),
                                          cl_mem_flags{CL_MEM_USE_HOST_PTR}, bytes.size() - 2,
                                          &bytes[2]);
  product.args.c = buffer.get();
  library.gemm(queue, product.desc, product.args);
  EXPECT_EQ(product.fault(queue), "");
}

TEST_F(LibraryTest, APlanKeepsItsConfigUntilRefreshed) {
  const Product product(application, deep);
  PlanHandle plan = library.plan(queue, product.desc);
  store_split_winner(folder / "db", deep);
  EXPECT_STREQ(plan.info().match, "default");
  EXPECT_EQ(plan.info().scratch_bytes, 0);
  plan.refresh();
  EXPECT_STREQ(plan.info().match, "exact");
  EXPECT_THAT(plan.info().config, HasSubstr("SPLIT_K=4"));
  plan.run(queue, product.args);
  EXPECT_EQ(product.fault(queue), "");
}

TEST_F(LibraryTest, APlanTakesASmallerBatchAndTheCallersScratch) {
  store_split_winner(folder / "db", deep);
  const PlanHandle plan = library.plan(queue, Product(application, deep).desc);
  Product two(application, "gemm m=20 n=24 k=200 batch=2");
  const auto enough = opencl::create_buffer(application.context.get(), plan.info().scratch_bytes);
  const auto too_small = opencl::create_buffer(application.context.get(), 16);
  two.args.batch = 2;
  two.args.scratch = too_small.get();
  EXPECT_THAT([&] { plan.run(queue, two.args); },
              fails_with<Error>("the scratch buffer has 16 bytes"));
  two.args.scratch = enough.get();
  plan.run(queue, two.args);
  EXPECT_EQ(two.fault(queue), "");
  EXPECT_THAT([&] { plan.run(Application().queue.get(), two.args); },
              fails_with<Error>("another context"));
}

// A dense layer's batch is m in one pass and k in another.
TEST_F(LibraryTest, APlanTakesSmallerSizesWithinItsScratch) {
  store_split_winner(folder / "db", "gemm m=20 n=24 k=200");
  const PlanHandle by_m = library.plan(queue, GemmDesc(20, 24, 200));
  Product fewer_rows(application, "gemm m=7 n=24 k=200");
  const auto scratch = opencl::create_buffer(application.context.get(), by_m.info().scratch_bytes);
  fewer_rows.args.scratch = scratch.get();
  fewer_rows.args.m = 7;
  by_m.run(queue, fewer_rows.args);
  EXPECT_EQ(fewer_rows.fault(queue), "");

  const PlanHandle by_k =
      library.plan(queue, Product(application, "gemm m=20 n=24 k=200 ta=1").desc);
  Product shallow(application, "gemm m=20 n=24 k=33 ta=1", 0, true);
  shallow.args.k = 33;
  by_k.run(queue, shallow.args);
  EXPECT_EQ(shallow.fault(queue), "");
  shallow.args.n = 25;
  EXPECT_THAT([&] { by_k.run(queue, shallow.args); }, fails_with<Error>("args.n is 25"));
}

TEST_F(LibraryTest, AScratchLimitPassesOverConfigsThatNeedMore) {
  store_split_winner(folder / "db", deep);
  Product product(application, deep);
  product.desc.scratch_limit = 0;
  EXPECT_STREQ(library.plan(queue, product.desc).info().family, "cpu");
}

TEST_F(LibraryTest, RunsEveryPassOfAConvolutionWithOffsetsAndBeta) {
  for (const std::string rest : {"bias=1 act=relu", "type=f16 layout=nhwc groups=2"}) {
    for (const WorkloadEntry& entry : parse_entries(
             "conv n=2 c=6 h=9 w=11 k=10 r=3 s=2 stride=2x1 pad=1x0x2x1 pass=all " + rest)) {
      const Convolution conv(application, to_string(entry), 19, true);
      library.conv(queue, conv.desc, conv.args);
      EXPECT_EQ(conv.fault(queue), "") << to_string(entry);
    }
  }
}

TEST_F(LibraryTest, AConvolutionPlanTakesASmallerBatchAndTheCallersScratch) {
  store_winograd_winner();
  const PlanHandle plan = library.plan(queue, Convolution(application, layer).desc);
  Convolution two(application, "conv n=2 c=16 h=8 w=8 k=16 r=3 s=3 pad=1");
  EXPECT_THAT([&] { plan.run(queue, two.args); }, fails_with<Error>("the input has 8192 bytes"));
  const auto scratch = opencl::create_buffer(application.context.get(), plan.info().scratch_bytes);
  two.args.scratch = scratch.get();
  two.args.batch = 2;
  plan.run(queue, two.args);
  EXPECT_EQ(two.fault(queue, false), "");
}

TEST_F(LibraryTest, ABanOrAScratchLimitPassesOverAWinogradWinner) {
  store_winograd_winner();
  EXPECT_STREQ(library.plan(queue, Convolution(application, layer).desc).info().family,
               "winograd-cpu");
  Convolution banned(application, layer);
  banned.desc.forbid_winograd = 1;
  Convolution limited(application, layer);
  limited.desc.scratch_limit = 0;
  for (const Convolution* conv : {&banned, &limited}) {
    const PlanHandle plan = library.plan(queue, conv->desc);
    EXPECT_THAT(plan.info().family, testing::Not(HasSubstr("winograd")));
    EXPECT_LE(plan.info().scratch_bytes, conv->desc.scratch_limit);
    plan.run(queue, conv->args);
    EXPECT_EQ(conv->fault(queue), "");
  }
}

TEST_F(LibraryTest, APlanNeedsNoQueueUntilItRuns) {
  const Product product(application, deep);
  const Convolution conv(application, layer);
  cl_context context = application.context.get();
  const cl_uint before = application.context_references();
  library.plan(context, application.device, product.desc);
  EXPECT_EQ(application.context_references(), before);
  library.plan(context, application.device, product.desc).run(queue, product.args);
  library.plan(context, application.device, conv.desc).run(queue, conv.args);
  EXPECT_EQ(product.fault(queue), "");
  EXPECT_EQ(conv.fault(queue, false), "");
  EXPECT_THAT([&] { library.plan(context, nullptr, conv.desc); }, fails_with<Error>("is null"));
}

TEST_F(LibraryTest, APlanRefusesTheOtherOperationsArguments) {
  const Product product(application, deep);
  const Convolution conv(application, layer);
  EXPECT_THAT([&] { library.plan(queue, product.desc).run(queue, conv.args); },
              fails_with<Error>("another operation"));
  EXPECT_THAT([&] { library.plan(queue, conv.desc).run(queue, product.args); },
              fails_with<Error>("another operation"));
}

TEST_F(LibraryTest, HonoursEventsOnAnOutOfOrderQueueWithoutBlocking) {
  store_split_winner(folder / "db", deep);
  const auto unordered = application.new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const auto gate =
      opencl::create<opencl::Event>("event", clCreateUserEvent, application.context.get());
  cl_event waits = gate.get();
  std::array<cl_event, 2> done{};
  std::array products{Product(application, deep), Product(application, deep, 16)};
  for (std::size_t i = 0; i < products.size(); ++i) {
    products.at(i).args.wait_count = 1;
    products.at(i).args.wait_list = &waits;
    products.at(i).args.event = &done.at(i);
    library.gemm(unordered.get(), products.at(i).desc, products.at(i).args);
  }
  EXPECT_THAT(products[0].fault(queue), HasSubstr("nan"));
  clSetUserEventStatus(waits, CL_COMPLETE);
  ASSERT_EQ(clWaitForEvents(2, done.data()), CL_SUCCESS);
  for (const Product& product : products) EXPECT_EQ(product.fault(queue), "");
  std::ranges::for_each(done, clReleaseEvent);
}

TEST_F(LibraryTest, BadArgumentsAreNamedAndNothingRuns) {
  const auto with = [&](const std::function<void(Product&)>& change, const std::string& rest = "") {
    Product product(application, "gemm m=8 n=8 k=8 " + rest);
    change(product);
    EXPECT_EQ(clsweep_gemm(library.get(), queue, &product.desc, &product.args),
              CLSWEEP_INVALID_ARGUMENT);
    EXPECT_EQ(product.output(queue), product.reference->contents(Role::c));
    return std::string(clsweep_last_error());
  };
  EXPECT_THAT(with([](Product& p) { p.desc.size = 0; }), HasSubstr("desc.size"));
  EXPECT_THAT(with([](Product& p) { p.desc.n = 0; }), HasSubstr("n=0"));
  EXPECT_THAT(with([](Product& p) { p.desc.type = 77; }), HasSubstr("desc.type"));
  EXPECT_THAT(with([](Product& p) { p.desc.ldb = 7; }), HasSubstr("B: the leading dimension"));
  EXPECT_THAT(with([](Product& p) { p.args.offset_c = 1; }),
              HasSubstr("C has 256 bytes, but the call needs 260"));
  EXPECT_THAT(with([](Product& p) { p.args.offset_a = SIZE_MAX; }), HasSubstr("A: the offset"));
  EXPECT_THAT(with([](Product& p) { p.desc.bias = 1; }), HasSubstr("the bias is null"));
  EXPECT_THAT(with([](Product& p) { p.args.batch = 2; }), HasSubstr("args.batch"));
  EXPECT_THAT(with([](Product& p) { p.args.alpha = 0.5; }, "type=i8"), HasSubstr("whole number"));
  EXPECT_EQ(clsweep_gemm(library.get(), queue, nullptr, nullptr), CLSWEEP_INVALID_ARGUMENT);
}

TEST_F(LibraryTest, ADamagedDatabaseCostsOnlySpeed) {
  std::ofstream(folder / "db") << "not a database, whatever its name says";
  const Product product(application, deep);
  library.gemm(queue, product.desc, product.args);
  EXPECT_EQ(product.fault(queue), "");
}

TEST_F(LibraryTest, TakesTheFirstReleasesShorterStructs) {
  store_split_winner(folder / "db", deep);
  const std::string database = folder / "db";
  const std::string record = folder / "record";
  Options options;
  options.size = 48;
  options.database = database.c_str();
  options.record = record.c_str();
  Product product(application, deep);
  product.args.size = 128;
  product.args.m = -1;
  const PlanHandle plan = Handle(options).plan(queue, product.desc);
  plan.run(queue, product.args);
  EXPECT_STREQ(plan.info().match, "exact");
  EXPECT_FALSE(fs::exists(record));
}

TEST_F(LibraryTest, ScalarsAndOffsetsMayChangeFromCallToCall) {
  for (const auto& [offset, accumulates] : {std::pair{0, true}, {16, false}, {0, true}}) {
    Product product(application, "gemm m=1 n=1 k=1", offset, accumulates);
    product.desc.lda = product.desc.ldb = product.desc.ldc = CLSWEEP_DENSE;
    library.gemm(queue, product.desc, product.args);
    EXPECT_EQ(product.fault(queue), "");
  }
}

TEST_F(LibraryTest, LetsGoOfAContext) {
  const Product product(application, deep);
  const cl_uint before = application.context_references();
  library.plan(queue, product.desc);
  EXPECT_GT(application.context_references(), before);
  library.release(application.context.get());
  EXPECT_EQ(application.context_references(), before);
}

}  // namespace
}  // namespace clsweep
