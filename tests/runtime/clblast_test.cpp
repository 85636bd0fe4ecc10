// Small whole numbers make every result exact, in half precision too.
#include <CL/cl_half.h>

#include <numeric>

#include "tests/runtime/application.hpp"
#include "tests/runtime/clblast_api.hpp"

namespace {

using namespace clblast;
namespace opencl = clsweep::opencl;
using Values = std::vector<double>;

constexpr auto rows = Layout::row_major;
constexpr auto plain = Transpose::no;

template <typename T>
T stored(double value) {
  if constexpr (std::is_same_v<T, cl_half>) return cl_half_from_double(value, CL_HALF_RTE);
  return static_cast<T>(value);
}

template <typename T>
class DropIn : public testing::Test {
 public:
  struct Array {
    Values values;
    opencl::Buffer buffer;
  };

  Array array(size_t count) {
    Values values(count);
    for (double& value : values) value = static_cast<double>(engine() % 5) - 2;
    std::vector<T> elements(count);
    std::ranges::transform(values, elements.begin(), stored<T>);
    return {values, opencl::create<opencl::Buffer>(
                        "buffer", clCreateBuffer, application.context.get(),
                        cl_mem_flags{CL_MEM_COPY_HOST_PTR}, count * sizeof(T), elements.data())};
  }

  // Reads through another queue, so only the event orders it after the routine.
  void expect_values(const Array& wanted) {
    const opencl::Event owned(event);
    std::vector<T> elements(wanted.values.size());
    clFlush(queue);
    opencl::check(
        clEnqueueReadBuffer(application.queue.get(), wanted.buffer.get(), CL_TRUE, 0,
                            elements.size() * sizeof(T), elements.data(), 1, &event, nullptr),
        "read");
    Values got;
    for (const T element : elements) {
      got.push_back(sizeof(T) == 2 ? cl_half_to_float(static_cast<cl_half>(element)) : element);
    }
    EXPECT_EQ(got, wanted.values);
  }

  // Column-major, with A transposed and a gap after each column.
  static constexpr size_t m = 5, n = 7, k = 9, ld = 10, stride = ld * n;

  static void multiply(const Array& a, const Array& b, Array& c, std::array<size_t, 3> at,
                       double alpha, double beta) {
    for (size_t row = 0; row < m; ++row) {
      for (size_t column = 0; column < n; ++column) {
        const auto* left = &a.values[at[0] + row * ld];
        double& value = c.values[at[2] + column * ld + row];
        value = beta * value +
                alpha * std::inner_product(left, left + k, &b.values[at[1] + column * ld], 0.0);
      }
    }
  }

  void check_batch(const std::vector<size_t>& places, bool scalars_differ) {
    const size_t size = stride * (std::ranges::max(places) + 1);
    const Array a = array(size);
    const Array b = array(stride);
    Array c = array(size);
    std::vector<T> alphas;
    std::vector<T> betas;
    std::vector<size_t> offsets;
    const std::vector<size_t> shared(places.size(), 0);
    for (const size_t place : places) {
      const double alpha = scalars_differ ? static_cast<double>(place % 3) : 2;
      const double beta = scalars_differ ? static_cast<double>(place % 2) : -1;
      alphas.push_back(stored<T>(alpha));
      betas.push_back(stored<T>(beta));
      offsets.push_back(place * stride);
      multiply(a, b, c, {offsets.back(), 0, offsets.back()}, alpha, beta);
    }
    ASSERT_EQ(GemmBatched<T>(Layout::column_major, Transpose::yes, plain, m, n, k, alphas.data(),
                             a.buffer.get(), offsets.data(), ld, b.buffer.get(), shared.data(), ld,
                             betas.data(), c.buffer.get(), offsets.data(), ld, places.size(),
                             &queue, &event),
              StatusCode::success);
    expect_values(c);
  }

  // Two images of 3 x 6 x `width`, and four filters of 3 x 3 x 2.
  void check_convolution(KernelMode mode, int width, int result_width) {
    const Array image = array(1 + 2 * 3 * 6 * width);
    const Array filter = array(2 + 4 * 3 * 3 * 2);
    Array result = array(3 + 2 * 4 * 3 * result_width + 1);
    for (int i = 0; i < 2 * 4 * 3 * result_width; ++i) {
      const int q = i % result_width, p = i / result_width % 3, plane = i / result_width / 3;
      double sum = 0;
      for (int tap = 0; tap < 3 * 6; ++tap) {
        const int channel = tap / 6, y = p * 2 + tap % 6 / 2 - 1, x = q + tap % 2 * 3;
        if (y < 0 || y >= 6 || x >= width) continue;
        const int within = mode == KernelMode::convolution ? 5 - tap % 6 : tap % 6;
        sum += image.values[1 + ((plane / 4 * 3 + channel) * 6 + y) * width + x] *
               filter.values[2 + (plane % 4 * 3 + channel) * 6 + within];
      }
      result.values[3 + i] = sum;
    }
    ASSERT_EQ(Convgemm<T>(mode, 3, 6, width, 3, 2, 1, 0, 2, 1, 1, 3, 4, 2, image.buffer.get(), 1,
                          filter.buffer.get(), 2, result.buffer.get(), 3, &queue, &event),
              StatusCode::success);
    expect_values(result);
  }

  std::minstd_rand engine;
  clsweep::Application application;
  opencl::Queue unordered = application.new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_command_queue queue = unordered.get();
  cl_event event = nullptr;
};

using Precisions = testing::Types<cl_half, float, double>;
TYPED_TEST_SUITE(DropIn, Precisions);

TYPED_TEST(DropIn, MultipliesSinglyAndInStrides) {
  using T = TypeParam;
  using F = TestFixture;
  const auto a = this->array(3 * F::stride);
  const auto b = this->array(3 * F::stride);
  auto c = this->array(3 * F::stride);
  ASSERT_EQ(Gemm<T>(Layout::column_major, Transpose::conjugate, plain, F::m, F::n, F::k,
                    stored<T>(2), a.buffer.get(), 1, F::ld, b.buffer.get(), 2, F::ld, stored<T>(3),
                    c.buffer.get(), 3, F::ld, &this->queue, &this->event, nullptr),
            StatusCode::success);
  F::multiply(a, b, c, {1, 2, 3}, 2, 3);
  this->expect_values(c);

  ASSERT_EQ(GemmStridedBatched<T>(Layout::column_major, Transpose::yes, plain, F::m, F::n, F::k,
                                  stored<T>(-1), a.buffer.get(), 1, F::ld, 0, b.buffer.get(), 0,
                                  F::ld, F::stride, stored<T>(0), c.buffer.get(), 3, F::ld,
                                  F::stride, 3, &this->queue, &this->event),
            StatusCode::success);
  for (size_t i = 0; i < 3; ++i) F::multiply(a, b, c, {1, i * F::stride, 3 + i * F::stride}, -1, 0);
  this->expect_values(c);
}

TYPED_TEST(DropIn, MultipliesBatchesOfAnyOffsetsAndScalars) {
  this->check_batch({0, 1, 2, 3}, false);
  this->check_batch({4, 6, 8, 0, 1}, false);
  this->check_batch({2, 1, 0}, true);
  this->check_batch({11, 3, 7, 0, 9, 5, 1, 10, 2, 8, 4, 13}, true);
}

TYPED_TEST(DropIn, ConvolvesInBothModes) {
  for (const auto mode : {KernelMode::cross_correlation, KernelMode::convolution}) {
    this->check_convolution(mode, 8, 5);
    this->check_convolution(mode, 2, 1);  // narrower than the dilated filter
  }
}

using DropInRules = DropIn<float>;

TEST_F(DropInRules, BadArgumentsGetCLBlastsCodes) {
  const Array full = array(16);
  const Array short_one = array(15);
  cl_mem ok = full.buffer.get();
  cl_mem low = short_one.buffer.get();
  const auto gemm = [&](size_t depth, std::array<cl_mem, 3> buffers, std::array<size_t, 3> lds,
                        size_t offset = 0) {
    return static_cast<int>(CLBlastSgemm(rows, plain, plain, 4, 4, depth, 1, buffers[0], offset,
                                         lds[0], buffers[1], 0, lds[1], 0, buffers[2], 0, lds[2],
                                         &queue, nullptr));
  };
  EXPECT_EQ(gemm(0, {ok, ok, ok}, {4, 4, 4}), -1017);
  EXPECT_EQ(gemm(4, {ok, ok, ok}, {3, 3, 3}), -1016);
  EXPECT_EQ(gemm(4, {ok, ok, ok}, {4, 3, 3}), -1015);
  EXPECT_EQ(gemm(4, {ok, ok, ok}, {4, 4, 3}), -1014);
  EXPECT_EQ(gemm(4, {low, ok, ok}, {4, 3, 4}), -1011);
  EXPECT_EQ(gemm(4, {ok, low, ok}, {4, 4, 4}), -1010);
  EXPECT_EQ(gemm(4, {ok, ok, low}, {4, 4, 4}), -1009);
  EXPECT_EQ(gemm(4, {ok, ok, ok}, {4, 4, 4}, SIZE_MAX), -1011);
  EXPECT_EQ(gemm(4, {ok, nullptr, ok}, {4, 4, 4}), -1021);
  const auto strided = [&](size_t c_stride, size_t batch) {
    return static_cast<int>(GemmStridedBatched<float>(rows, plain, plain, 4, 4, 4, 1, ok, 0, 4, 0,
                                                      ok, 0, 4, 0, 0, ok, 0, 4, c_stride, batch,
                                                      &queue, nullptr));
  };
  EXPECT_EQ(strided(16, 0), -2049);
  EXPECT_EQ(strided(0, 2), -1017);
  EXPECT_EQ(strided(16, 2), -1009);
  const auto convolve = [&](size_t step, cl_mem image, cl_mem result) {
    return static_cast<int>(Convgemm<float>(KernelMode::convolution, 1, 4, 4, 1, 1, 0, 0, step, 1,
                                            1, 1, 1, 1, image, 0, ok, 0, result, 0, &queue,
                                            nullptr));
  };
  EXPECT_EQ(convolve(0, ok, ok), -1017);
  EXPECT_EQ(convolve(1, low, ok), -1011);
  EXPECT_EQ(convolve(1, ok, low), -1009);
  queue = nullptr;
  EXPECT_EQ(gemm(4, {ok, ok, ok}, {4, 4, 4}), -36);
}

TEST_F(DropInRules, OnlyATemporaryBufferBelowThePromisedSizeIsRefused) {
  const Array a = array(stride);
  Array c = array(stride);
  const auto with_temporary = [&](size_t bytes) {
    const auto temporary = opencl::create_buffer(application.context.get(), bytes);
    return Gemm<float>(Layout::column_major, Transpose::yes, plain, m, n, k, 1, a.buffer.get(), 0,
                       ld, a.buffer.get(), 0, ld, 0, c.buffer.get(), 0, ld, &queue, &event,
                       temporary.get());
  };
  multiply(a, a, c, {}, 1, 0);
  ASSERT_EQ(with_temporary(1), StatusCode::success);
  expect_values(c);
  size_t bytes = 0;
  ASSERT_EQ(GemmTempBufferSize<float>(Layout::column_major, Transpose::yes, plain, m, n, k, 0, ld,
                                      0, ld, 0, ld, &queue, bytes),
            StatusCode::success);
  EXPECT_EQ(with_temporary(bytes - 1), StatusCode::insufficient_temporary_memory);
  ASSERT_EQ(with_temporary(bytes), StatusCode::success);
  expect_values(c);
}

// The variable hides any real CLBlast, so what is passed on is not implemented.
TEST_F(DropInRules, AnOutputThatOverlapsAnInputIsLeftToCLBlast) {
  setenv("CLSWEEP_CLBLAST", "libc.so.6", 1);
  const Array first = array(64);
  const Array second = array(64);
  cl_mem shared = first.buffer.get();
  cl_mem other = second.buffer.get();
  EXPECT_EQ(CLBlastSgemm(rows, plain, plain, 4, 4, 4, 1, shared, 0, 4, other, 0, 4, 0, shared, 15,
                         4, &queue, nullptr),
            StatusCode::not_implemented);
  // The second product reads what the first writes.
  const std::array<size_t, 2> read{32, 16}, written{16, 0};
  const std::array<float, 2> ones{1, 1};
  EXPECT_EQ(GemmBatched<float>(rows, plain, plain, 4, 4, 4, ones.data(), shared, read.data(), 4,
                               other, read.data(), 4, ones.data(), shared, written.data(), 4, 2,
                               &queue, nullptr),
            StatusCode::not_implemented);
  EXPECT_EQ(Convgemm<double>(KernelMode::convolution, 1, 4, 4, 1, 1, 0, 0, 1, 1, 1, 1, 1, 1, shared,
                             0, other, 0, shared, 15, &queue, nullptr),
            StatusCode::not_implemented);
  unsetenv("CLSWEEP_CLBLAST");
}

TEST_F(DropInRules, ClearingTheCacheLetsGoOfTheContext) {
  const cl_uint before = application.context_references();
  size_t bytes = 0;
  GemmTempBufferSize<float>(rows, plain, plain, 4, 4, 4, 0, 4, 0, 4, 0, 4, &queue, bytes);
  EXPECT_GT(application.context_references(), before);
  EXPECT_EQ(ClearCache(), StatusCode::success);
  EXPECT_EQ(application.context_references(), before);
}

}  // namespace
