#include <cstring>
#include <fstream>

#include "checking/numbers.hpp"
#include "tests/runtime/application.hpp"

namespace clsweep {
namespace {

constexpr const char* deep = "gemm m=20 n=24 k=200 batch=3";
constexpr const char* layer = "conv n=3 c=16 h=8 w=8 k=16 r=3 s=3 pad=1";

class LibraryTest : public WithLibrary {
 public:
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
  store_split_winner(folder / "db", "gemm m=20 n=24 k=200 batch=2");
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
  for (const std::string rest : {"bias=1 act=relu", "type=f16 layout=nhwc groups=2", "type=tf32"}) {
    for (const WorkloadEntry& entry : parse_entries(
             "conv n=2 c=4 h=9 w=11 k=10 r=3 s=2 stride=2x1 pad=1x0x2x1 pass=all " + rest)) {
      for (const Inputs inputs : {Inputs::real, Inputs::non_finite}) {
        const Convolution conv(application, to_string(entry), 19, true, inputs);
        library.conv(queue, conv.desc, conv.args);
        EXPECT_EQ(conv.fault(queue), "") << to_string(entry);
      }
    }
  }
}

TEST_F(LibraryTest, OneInfiniteGradientReachesOnlyThePixelsUnderItsFilter) {
  const Convolution conv(
      application, "conv n=2 c=4 h=9 w=11 k=10 r=3 s=2 stride=2x1 pad=1x0x2x1 pass=bwd-data", 19);
  const float infinite = INFINITY;
  constexpr std::size_t inner_pixel = 19 + 2 * 11 + 5;
  clEnqueueWriteBuffer(queue, conv.args.output, CL_TRUE, inner_pixel * sizeof infinite,
                       sizeof infinite, &infinite, 0, nullptr, nullptr);
  library.conv(queue, conv.desc, conv.args);
  std::vector<double> pixels(std::size_t{2} * 4 * 9 * 11);
  decode(Type::f32, &conv.output(queue).at(19 * sizeof infinite), pixels);
  EXPECT_EQ(std::ranges::count_if(pixels, [](double pixel) { return std::isinf(pixel); }),
            4 * 3 * 2);
  EXPECT_THAT(pixels, testing::Not(testing::Contains(testing::IsNan())));
}

// Its blocks of rows run over the edge of the gradient, and into pixels of the image.
TEST_F(LibraryTest, ADepthwiseFiltersGradientSeesOnlyItsOwnInfinities) {
  const Convolution conv(application,
                         "conv n=1 c=32 h=9 w=5 k=32 r=3 s=3 groups=32 layout=nhwc pass=bwd-filter",
                         0, false, Inputs::non_finite);
  const PlanHandle plan = library.plan(queue, conv.desc);
  ASSERT_STREQ(plan.info().family, "depthwise");
  plan.run(queue, conv.args);
  EXPECT_EQ(conv.fault(queue), "");
}

TEST_F(LibraryTest, AQueueForEachCallDoesNotPileUpScratch) {
  constexpr const char* wide = "gemm m=1024 n=1024 k=64";  // 16 MiB of scratch
  store_split_winner(folder / "db", wide);
  const Product product(application, wide);
  std::vector<opencl::Queue> queues(20);
  for (auto& own : queues) own = application.new_queue(0);
  library.gemm(queue, product.desc, product.args);
  EXPECT_EQ(product.fault(queue), "");
  // Each buffer holds a reference to its context.
  const cl_uint before = application.context_references();
  for (const auto& own : queues) {
    library.gemm(own.get(), product.desc, product.args);
    clFinish(own.get());
  }
  EXPECT_THAT(application.context_references(),
              testing::AllOf(testing::Gt(before), testing::Lt(before + 10)));
  library.gemm(queue, product.desc, product.args);
  EXPECT_EQ(product.fault(queue), "");
}

TEST_F(LibraryTest, ABorrowedConfigsScratchStaysInProportion) {
  const auto planned = [&](const std::string& text) {
    return library.plan(queue, desc_of(std::get<Conv>(parse_problem(text))));
  };
  const std::string large = "conv n=24 c=16 h=256 w=256 k=16 r=3 s=3 pad=1";  // 192 MiB of tensors
  const std::string smaller = "conv n=8 c=16 h=256 w=256 k=16 r=3 s=3 pad=1";
  const std::string tuned = "conv n=28 c=16 h=256 w=256 k=16 r=3 s=3 pad=1";
  const Winner winner =
      winner_for(opencl::describe(pocl_device()), tuned, "winograd-cpu", 1, {{"TILE", 2}});
  Store::for_writing(folder / "db").save(winner);
  EXPECT_GT(planned(tuned).info().scratch_bytes, 800 << 20);
  EXPECT_STREQ(planned(smaller).info().family, "winograd-cpu");
  EXPECT_STREQ(planned(large).info().family, "winograd-cpu");
  EXPECT_LE(planned(large).info().scratch_bytes, (256 + 193) << 20);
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

TEST_F(LibraryTest, AnOutputThatOverlapsAnInputIsRefused) {
  store_split_winner(folder / "db", deep);
  cl_context context = application.context.get();
  const auto arena = opencl::create_buffer(context, 1 << 20);
  std::vector<opencl::Buffer> views;
  const auto part = [&](std::size_t origin) {
    const cl_buffer_region region{origin, 1 << 18};
    return views
        .emplace_back(opencl::create<opencl::Buffer>(
            "part", clCreateSubBuffer, arena.get(), cl_mem_flags{0},
            cl_buffer_create_type{CL_BUFFER_CREATE_TYPE_REGION}, &region))
        .get();
  };
  std::vector<float> host(1 << 16);
  const auto over_host = [&](std::size_t first) {
    return views
        .emplace_back(opencl::create<opencl::Buffer>("view", clCreateBuffer, context,
                                                     cl_mem_flags{CL_MEM_USE_HOST_PTR},
                                                     std::size_t{1} << 16, &host[first]))
        .get();
  };
  const auto error = [&](const std::function<void(GemmArgs&)>& change,
                         const std::string& rest = "") {
    Product product(application, deep + rest);
    change(product.args);
    const auto status = clsweep_gemm(library.get(), queue, &product.desc, &product.args);
    clFinish(queue);
    return std::string(status == CLSWEEP_INVALID_ARGUMENT ? clsweep_last_error()
                                                          : std::to_string(status));
  };
  EXPECT_EQ(error([](GemmArgs& args) { args.c = args.a; }),
            "C is written, and overlaps A, which is read");
  EXPECT_THAT(error([](GemmArgs& args) { args.bias = args.c; }, " bias=1"),
              HasSubstr("overlaps the bias"));
  EXPECT_THAT(error([&](GemmArgs& args) { args.b = arena.get(), args.c = part(4096); }),
              HasSubstr("overlaps B"));
  EXPECT_THAT(error([&](GemmArgs& args) { args.a = over_host(0), args.c = over_host(64); }),
              HasSubstr("overlaps A"));
  EXPECT_THAT(error([&](GemmArgs& args) { args.scratch = part(0), args.a = part(4096); }),
              HasSubstr("scratch buffer overlap A"));
  EXPECT_EQ(error([&](GemmArgs& args) { args.scratch = arena.get(), args.c = part(1 << 19); }),
            "0");
  EXPECT_EQ(error([](GemmArgs& args) { args.c = args.a, args.alpha = 0; }), "0");

  Convolution conv(application, layer);
  conv.args.output = conv.args.input;
  EXPECT_THAT([&] { library.conv(queue, conv.desc, conv.args); },
              fails_with<Error>("the output is written, and overlaps the input"));
}

TEST_F(LibraryTest, PanelsOfOneMatrixAreApart) {
  // Side by side in rows of 24: A is all 1, B all 2, and C all 3.
  std::array<float, std::size_t{8} * 24> matrix{};
  for (std::size_t i = 0; i < matrix.size(); ++i)
    matrix.at(i) = std::array{1.0F, 2.0F, 3.0F}.at(i % 24 / 8);
  const auto buffer = opencl::create<opencl::Buffer>(
      "buffer", clCreateBuffer, application.context.get(), cl_mem_flags{CL_MEM_COPY_HOST_PTR},
      sizeof matrix, matrix.data());
  GemmDesc desc(8, 8, 8);
  desc.lda = desc.ldb = desc.ldc = 24;
  GemmArgs args(buffer.get(), buffer.get(), buffer.get());
  args.offset_b = 8;
  args.offset_c = 16;
  args.beta = 1;
  library.gemm(queue, desc, args);
  clEnqueueReadBuffer(queue, buffer.get(), CL_TRUE, 0, sizeof matrix, matrix.data(), 0, nullptr,
                      nullptr);
  for (std::size_t i = 0; i < matrix.size(); ++i)
    EXPECT_EQ(matrix.at(i), (std::array{1.0F, 2.0F, 19.0F}.at(i % 24 / 8)));
  args.offset_c = 15;
  EXPECT_THAT([&] { library.gemm(queue, desc, args); }, fails_with<Error>("overlaps B"));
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
