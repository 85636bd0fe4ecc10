// What a binding for another language calls.
#include <fmt/core.h>

#include "tests/runtime/application.hpp"

namespace clsweep {
namespace {

using testing::HasSubstr;

class Binding : public WithLibrary {
 public:
  using OwnedPlan = std::unique_ptr<clsweep_plan_s, void (*)(clsweep_plan)>;

  OwnedPlan plan_for(const std::string& problem, const clsweep_plan_options* options = nullptr) {
    clsweep_plan plan = nullptr;
    Error::throw_if(clsweep_plan_problem(library.get(), queue, problem.c_str(), options, &plan));
    return {plan, clsweep_plan_destroy};
  }

  void run(const OwnedPlan& plan, const std::vector<clsweep_tensor>& tensors,
           const clsweep_run_args* args) const {
    Error::throw_if(clsweep_plan_run(plan.get(), queue, tensors.size(), tensors.data(), args, 0,
                                     nullptr, nullptr));
  }

  static clsweep_tensor dense(cl_mem buffer, std::size_t offset = 0) {
    return {buffer, offset, CLSWEEP_DENSE, CLSWEEP_DENSE};
  }

  static clsweep_run_args args_of(const Operands& operands) {
    clsweep_run_args args;
    clsweep_run_args_init(&args);
    args.alpha = operands.reference->alpha();
    args.beta = operands.reference->beta();
    args.slope = Reference::slope;
    std::ranges::copy(sizes_of(operands.problem), args.sizes);
    return args;
  }
};

TEST_F(Binding, EachCallOfARangeHasItsOwnSizesAndStrides) {
  const std::string keys = "n=20 k=33 type=i8 out=f32 scale=1 bias=m act=leaky_relu";
  const OwnedPlan plan = plan_for("gemm m=8..9 batch=3 " + keys);
  for (const auto& [sizes, gap] : {std::pair{"m=9 batch=3", 0}, {"m=8 batch=2", 3}}) {
    const Product product(application, fmt::format("gemm {} {}", sizes, keys), gap, true);
    std::vector<clsweep_tensor> tensors;
    for (const Role role : tensor_roles) {
      auto& given = tensors.emplace_back(dense(product.buffers.at(role).get(), gap));
      if (gap == 0 || role > Role::c) continue;
      given.ld = product.call[role].ld;
      given.stride = product.call[role].stride;
    }
    const clsweep_run_args args = args_of(product);
    run(plan, tensors, &args);
    EXPECT_EQ(product.fault(queue), "") << sizes;
  }
}

TEST_F(Binding, AConvolutionsTensorsKeepTheirPlacesInEveryPass) {
  for (const std::string pass : {"fwd", "bwd-data", "bwd-filter"}) {
    const std::string keys = " c=3 w=8 k=4 r=3 s=3 stride=2 pad=1 pass=" + pass;
    const Convolution conv(application, "conv n=2 h=7" + keys, 0, true);
    const clsweep_run_args args = args_of(conv);
    run(plan_for("conv n=3 h=9" + keys),
        {dense(conv.args.input), dense(conv.args.filter), dense(conv.args.output)}, &args);
    EXPECT_EQ(conv.fault(queue), "") << pass;
  }
}

TEST_F(Binding, ASingleCallNeedsNoPlan) {
  const auto call = [&](const char* text, const Product& product) {
    const std::array tensors{dense(product.args.a), dense(product.args.b), dense(product.args.c)};
    const clsweep_run_args args = args_of(product);
    Error::throw_if(clsweep_run_problem(library.get(), queue, text, nullptr, tensors.size(),
                                        tensors.data(), &args, 0, nullptr, nullptr));
  };
  for (const char* text : {"gemm m=4 n=4 k=4", "gemm m=4 n=4 k=5", "gemm m=4 n=4 k=4"}) {
    const Product product(application, text);
    call(text, product);
    EXPECT_EQ(product.fault(queue), "") << text;
  }
  const Product product(application, "gemm m=4 n=4 k=4");
  EXPECT_THAT([&] { call("gemm m=4 n=4", product); }, fails_with<Error>("'k'"));
  EXPECT_THAT([&] { call(nullptr, product); }, fails_with<Error>("the problem is null"));
}

TEST_F(Binding, OptionsKeepAPlanFromWinogradAndFromScratchMemory) {
  const std::string text = "conv n=1 c=16 h=9 w=9 k=16 r=3 s=3 pad=1";
  Store::for_writing(folder / "db")
      .save(winner_for(opencl::describe(pocl_device()), text, "winograd-cpu", 1, {}));
  const auto family_with = [&](const auto& edit) {
    clsweep_plan_options options;
    clsweep_plan_options_init(&options);
    edit(options);
    return std::string(PlanHandle(plan_for(text, &options).release()).info().family);
  };
  EXPECT_EQ(family_with([](auto&) {}), "winograd-cpu");
  EXPECT_NE(family_with([](auto& options) { options.forbid_winograd = 1; }), "winograd-cpu");
  EXPECT_NE(family_with([](auto& options) { options.scratch_limit = 0; }), "winograd-cpu");
}

TEST_F(Binding, MistakesAreNamed) {
  EXPECT_THAT([&] { plan_for("gemm m=4 n=4"); }, fails_with<Error>("'k'"));
  const Product product(application, "gemm m=4 n=4 k=4 bias=1");
  const OwnedPlan plan = plan_for("gemm m=4 n=4 k=4 bias=1");
  const auto refuses = [&](const auto& edit, const char* cause) {
    std::vector tensors{dense(product.args.a), dense(product.args.b), dense(product.args.c),
                        dense(product.args.bias)};
    clsweep_run_args args = args_of(product);
    edit(tensors, args);
    EXPECT_THAT([&] { run(plan, tensors, &args); }, fails_with<Error>(cause));
  };
  refuses([](auto& tensors, auto&) { tensors.pop_back(); }, "the bias is null");
  refuses([](auto& tensors, auto&) { tensors.push_back(tensors[0]); }, "no use for the scale");
  refuses([](auto& tensors, auto&) { tensors.resize(6); }, "tensor_count is 6");
  refuses([](auto& tensors, auto&) { tensors[0].ld = 3; }, "A: the leading dimension 3");
  refuses([](auto& tensors, auto&) { tensors[3].ld = 8; }, "the bias: ld and stride must be");
  refuses([](auto&, auto& args) { args.sizes[1] = 5; }, "args.sizes[1] is 5");
  refuses([](auto&, auto& args) { args.size = 8; }, "args.size is 8");
}

TEST(SizedInit, ItFillsExactlyTheCallersStruct) {
  struct {
    clsweep_gemm_desc desc;
    std::array<std::int64_t, 2> later;
  } room{};
  const GemmDesc expected(2, 3, 4);
  constexpr std::size_t first_size = offsetof(clsweep_gemm_desc, constant);
  for (const std::size_t size : {first_size, sizeof room.desc, sizeof room.desc + 8}) {
    std::memset(&room, 0xff, sizeof room);
    ASSERT_EQ(clsweep_gemm_desc_init_sized(&room.desc, size, 2, 3, 4), CLSWEEP_OK);
    EXPECT_EQ(room.desc.size, size);
    EXPECT_EQ(std::memcmp(&room.desc.m, &expected.m, first_size - sizeof size), 0);
    EXPECT_EQ(room.desc.constant, size > first_size ? 0 : -1);
    EXPECT_EQ(room.later[0], size > sizeof room.desc ? 0 : -1);
    EXPECT_EQ(room.later[1], -1);
  }
  EXPECT_EQ(clsweep_gemm_desc_init_sized(&room.desc, 8, 2, 3, 4), CLSWEEP_INVALID_ARGUMENT);
  EXPECT_THAT(clsweep_last_error(), HasSubstr("size is 8"));
  EXPECT_EQ(clsweep_run_args_init_sized(nullptr, sizeof(clsweep_run_args)),
            CLSWEEP_INVALID_ARGUMENT);
}

TEST_F(Binding, SizedStructsServeACall) {
  clsweep_options options;
  ASSERT_EQ(clsweep_options_init_sized(&options, sizeof options), CLSWEEP_OK);
  EXPECT_EQ(options.server_timeout_ms, -1);

  const Product product(application, "gemm m=4 n=4 k=4");
  clsweep_gemm_args gemm_args;
  ASSERT_EQ(clsweep_gemm_args_init_sized(&gemm_args, sizeof gemm_args, product.args.a,
                                         product.args.b, product.args.c),
            CLSWEEP_OK);
  gemm_args.alpha *= product.args.alpha;
  library.gemm(queue, product.desc, gemm_args);
  EXPECT_EQ(product.fault(queue), "");

  const Convolution conv(application, "conv n=1 c=2 h=7 w=8 k=4 r=3 s=5");
  clsweep_conv_desc desc;
  clsweep_conv_args args;
  ASSERT_EQ(clsweep_conv_desc_init_sized(&desc, sizeof desc, 1, 2, 7, 8, 4, 3, 5), CLSWEEP_OK);
  ASSERT_EQ(clsweep_conv_args_init_sized(&args, sizeof args, conv.args.input, conv.args.filter,
                                         conv.args.output),
            CLSWEEP_OK);
  args.alpha *= conv.args.alpha;
  library.conv(queue, desc, args);
  EXPECT_EQ(conv.fault(queue), "");
}

}  // namespace
}  // namespace clsweep
