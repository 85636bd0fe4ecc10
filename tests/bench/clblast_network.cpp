// An application of CLBlast's that knows nothing of clsweep: the matrix products of BERT-base at
// inference, on 4 sequences of 128 tokens. It checks each product, then prints a pass's time in ms.
// Usage: clblast-network PART_OF_A_DEVICE_NAME [LAYERS]
#define CL_HPP_ENABLE_EXCEPTIONS
#include <clblast_c.h>

#include <CL/opencl.hpp>
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <random>
#include <string>
#include <vector>

namespace {

using std::size_t;

constexpr size_t sequences = 4, length = 128, tokens = sequences * length;
constexpr size_t width = 768, heads = 12, head_width = width / heads, hidden = 4 * width;

cl::Device device_named(std::string part) {
  const auto lower = [](std::string text) {
    std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::tolower(c); });
    return text;
  };
  part = lower(part);
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  for (const cl::Platform& platform : platforms) {
    std::vector<cl::Device> devices;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    for (const cl::Device& device : devices) {
      if (lower(device.getInfo<CL_DEVICE_NAME>()).find(part) != std::string::npos) return device;
    }
  }
  throw std::runtime_error("no device's name holds '" + part + "'");
}

// C = A * B or A * B^T, `batch` times, on random operands of its own.
class Product {
 public:
  Product(const cl::CommandQueue& queue, size_t m, size_t n, size_t k, bool b_transposed,
          size_t batch = 1)
      : queue_(queue),
        m_(m),
        n_(n),
        k_(k),
        batch_(batch),
        b_transposed_(b_transposed),
        a_(random(batch * m * k)),
        b_(random(batch * k * n)),
        c_(batch * m * n, NAN),
        a_buffer_(queue, a_.begin(), a_.end(), true),
        b_buffer_(queue, b_.begin(), b_.end(), true),
        c_buffer_(queue, c_.begin(), c_.end(), false) {}

  void enqueue() {
    const auto b_form = b_transposed_ ? CLBlastTransposeYes : CLBlastTransposeNo;
    const size_t ldb = b_transposed_ ? k_ : n_;
    const CLBlastStatusCode status =
        batch_ == 1 ? CLBlastSgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, b_form, m_, n_, k_, 1,
                                   a_buffer_(), 0, k_, b_buffer_(), 0, ldb, 0, c_buffer_(), 0, n_,
                                   &queue_(), nullptr)
                    : CLBlastSgemmStridedBatched(CLBlastLayoutRowMajor, CLBlastTransposeNo, b_form,
                                                 m_, n_, k_, 1, a_buffer_(), 0, k_, m_ * k_,
                                                 b_buffer_(), 0, ldb, k_ * n_, 0, c_buffer_(), 0,
                                                 n_, m_ * n_, batch_, &queue_(), nullptr);
    if (status != CLBlastSuccess) throw std::runtime_error("status " + std::to_string(status));
  }

  // Every element must be written, and a sample that ends at the last must be right.
  void check() {
    cl::copy(queue_, c_buffer_, c_.begin(), c_.end());
    bool right = std::ranges::all_of(c_, [](float value) { return std::isfinite(value); });
    const size_t step = c_.size() / 500 | 1;
    for (size_t at = (c_.size() - 1) % step; at < c_.size(); at += step) {
      const size_t row = at / n_, column = at % n_, b_start = row / m_ * k_ * n_;
      double sum = 0;
      for (size_t i = 0; i < k_; ++i) {
        sum += double{a_[row * k_ + i]} *
               b_[b_start + (b_transposed_ ? column * k_ + i : i * n_ + column)];
      }
      right = right && std::abs(c_[at] - sum) < 1e-3;
    }
    if (!right) throw std::runtime_error("a product is wrong");
  }

 private:
  static std::vector<float> random(size_t count) {
    static std::minstd_rand engine;
    std::vector<float> values(count);
    for (float& value : values) value = std::uniform_real_distribution<float>(-1, 1)(engine);
    return values;
  }

  cl::CommandQueue queue_;
  size_t m_, n_, k_, batch_;
  bool b_transposed_;
  std::vector<float> a_, b_, c_;
  cl::Buffer a_buffer_, b_buffer_, c_buffer_;
};

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 2) throw std::runtime_error("Usage: clblast-network PART_OF_A_DEVICE_NAME [LAYERS]");
  const int layers = argc > 2 ? std::stoi(argv[2]) : 12;
  const cl::Device device = device_named(argv[1]);
  const cl::Context context(device);
  const cl::CommandQueue queue(context, device);

  std::vector<Product> layer{
      {queue, tokens, 3 * width, width, true},                        // queries, keys and values
      {queue, length, length, head_width, true, sequences * heads},   // attention's scores
      {queue, length, head_width, length, false, sequences * heads},  // and its mix of values
      {queue, tokens, width, width, true},
      {queue, tokens, hidden, width, true},
      {queue, tokens, width, hidden, true}};
  std::vector<Product> head{{queue, sequences, width, width, true},
                            {queue, sequences, 1000, width, true}};
  const auto milliseconds_of_a_pass = [&] {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < layers; ++i) std::ranges::for_each(layer, &Product::enqueue);
    std::ranges::for_each(head, &Product::enqueue);
    queue.finish();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
        .count();
  };

  milliseconds_of_a_pass();
  std::ranges::for_each(layer, &Product::check);
  std::ranges::for_each(head, &Product::check);
  std::vector<double> times;
  for (double total = 0; total < 300 || times.size() < 3; total += times.back()) {
    times.push_back(milliseconds_of_a_pass());
  }
  std::ranges::sort(times);
  std::printf("%.3f\n", times[times.size() / 2]);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
