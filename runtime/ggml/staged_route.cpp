#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

#include "runtime/ggml/route.hpp"
#include "runtime/ggml/rows.hpp"

namespace clsweep::ggml {
namespace {

// Tensors cross the bus in pieces of about this size, while the host converts the others.
constexpr std::int64_t piece_bytes = 2 << 20;

// A buffer on the device, and its twin in pinned memory. They grow when they must.
class Staging {
 public:
  explicit Staging(cl::CommandQueue queue) : queue_(std::move(queue)) {}
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;
  ~Staging() { unmap(); }

  void make_room(const Accelerator& accelerator, std::size_t bytes) {
    if (bytes <= size_) return;
    unmap();
    bytes = std::max(bytes, std::min(std::bit_ceil(bytes), accelerator.largest_buffer));
    on_device_ = cl::Buffer(accelerator.context, CL_MEM_READ_WRITE, bytes);
    pinned_ = cl::Buffer(accelerator.context, CL_MEM_ALLOC_HOST_PTR, bytes);
    on_host_ = static_cast<char*>(
        queue_.enqueueMapBuffer(pinned_, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes));
    size_ = bytes;
  }

  [[nodiscard]] cl_mem on_device() const { return on_device_(); }
  [[nodiscard]] char* on_host() const { return on_host_; }

  void send(std::size_t start, std::size_t bytes) {
    queue_.enqueueWriteBuffer(on_device_, CL_FALSE, start, bytes, on_host_ + start);
  }

  // With no event, it waits.
  void fetch(std::size_t start, std::size_t bytes, cl::Event* arrival = nullptr) {
    queue_.enqueueReadBuffer(on_device_, arrival == nullptr ? CL_TRUE : CL_FALSE, start, bytes,
                             on_host_ + start, nullptr, arrival);
  }

 private:
  void unmap() {
    if (size_ > 0) clEnqueueUnmapMemObject(queue_(), pinned_(), on_host_, 0, nullptr, nullptr);
    size_ = 0;
  }

  cl::CommandQueue queue_;
  cl::Buffer on_device_, pinned_;
  char* on_host_ = nullptr;
  std::size_t size_ = 0;
};

// Rows are counted through all the outer dimensions.
template <typename Value>
Value* row_of(const ggml_tensor& tensor, std::int64_t row) {
  const std::int64_t matrix = row / tensor.ne[1];
  return reinterpret_cast<Value*>(
      static_cast<char*>(tensor.data) + row % tensor.ne[1] * tensor.nb[1] +
      matrix % tensor.ne[2] * tensor.nb[2] + matrix / tensor.ne[2] * tensor.nb[3]);
}

// On the CPU back end's own threads, where that uses OpenMP. A team of another size would make the
// runtime end some of them. True if every call was.
bool for_rows(std::int64_t first, std::int64_t end, int threads, const auto& call) {
  if (end - first == 1) return call(first);
  bool all = true;
#pragma omp parallel for num_threads(threads) reduction(&& : all)
  for (std::int64_t row = first; row < end; ++row) all = call(row) && all;
  return all;
}

std::int64_t rows_in_piece(std::int64_t row_bytes) { return piece_bytes / row_bytes + 1; }

// Each plan takes half a millisecond to choose for a new length, and prompts have every length. So
// there are four to an octave. Nobody reads the rows that this adds.
std::int64_t usual_length(std::int64_t rows) {
  const std::int64_t step = std::bit_floor(static_cast<std::uint64_t>(rows)) / 4;
  return step == 0 ? rows : GGML_PAD(rows, step);
}

class StagedRoute final : public Route {
 public:
  StagedRoute(const Accelerator& accelerator, cl::CommandQueue queue)
      : accelerator_(accelerator), queue_(std::move(queue)), a_(queue_), b_(queue_), c_(queue_) {}

  bool run(std::span<const Job> jobs, int threads, Conversions& conversions) override {
    const Product& first = jobs.front().product;
    const std::int64_t most = jobs.front().plan ? plan_rows : first.rows();
    for (std::int64_t row = 0; row < first.rows(); row += most) {
      const std::int64_t rows = std::min(most, first.rows() - row);
      const Slice slice{row, rows, jobs.front().plan ? usual_length(rows) : rows,
                        first.type_on(accelerator_), threads};
      send_a(*first.a, slice, conversions.in);
      const std::size_t bytes = enqueue(jobs, slice);
      if (!fetch_c(bytes, slice, conversions.out)) return false;
    }
    return true;
  }

 private:
  // The rows that the device has at one time.
  struct Slice {
    std::int64_t first_row, rows, padded_rows;
    ggml_type type;
    int threads;
  };

  // Some of a slice's rows of one result.
  struct Piece {
    const ggml_tensor* c;
    std::size_t start;  // of the slice's first row, in the staging memory
    std::int64_t first, end;
    cl::Event arrival;
  };

  void send_a(const ggml_tensor& a, const Slice& slice, Clock::duration& converting) {
    const std::size_t row_bytes = ggml_row_size(slice.type, a.ne[0]);
    a_.make_room(accelerator_, slice.padded_rows * row_bytes);
    factors_.resize(slice.rows);
    for (std::int64_t first = 0, end = 0; first < slice.rows; first = end) {
      end = std::min(first + rows_in_piece(row_bytes), slice.rows);
      const auto start = Clock::now();
      for_rows(first, end, slice.threads, [&](std::int64_t row) {
        factors_[row] = narrow_row(row_of<float>(a, slice.first_row + row), a.ne[0], slice.type,
                                   a_.on_host() + row * row_bytes);
        return true;
      });
      converting += Clock::now() - start;
      a_.send(first * row_bytes, (end - first) * row_bytes);
      if (end < slice.rows) queue_.flush();
    }
  }

  void send_b(const ggml_tensor& b, int threads) {
    const std::size_t row_bytes = ggml_row_size(b.type, b.ne[0]);
    b_.make_room(accelerator_, ggml_nrows(&b) * row_bytes);
    for_rows(0, ggml_nrows(&b), threads, [&](std::int64_t row) {
      std::memcpy(b_.on_host() + row * row_bytes, row_of<char>(b, row), row_bytes);
      return true;
    });
    b_.send(0, ggml_nrows(&b) * row_bytes);
  }

  // The results lie one after another. Lists their pieces, and returns their size.
  std::size_t enqueue(std::span<const Job> jobs, const Slice& slice) {
    const auto room_for = [&](const Product& product) {
      return GGML_PAD(slice.padded_rows * ggml_row_size(slice.type, product.n()), 256);
    };
    std::size_t bytes = 0;
    for (const Job& job : jobs) bytes += room_for(job.product);
    c_.make_room(accelerator_, bytes);
    pieces_.clear();
    for (std::size_t start = 0; const auto& [product, plan] : jobs) {
      if (plan) {
        clsweep_gemm_args args;
        clsweep_gemm_args_init(&args, a_.on_device(), nullptr, c_.on_device());
        args.m = slice.padded_rows;
        args.offset_c = start / ggml_type_size(slice.type);
        require_ok(clsweep_plan_run_gemm(plan.get(), queue_(), &args));
      } else {
        send_b(*product.b, slice.threads);
        product.enqueue(accelerator_, queue_(), Matrices::packed(*product.a, a_.on_device()),
                        Matrices::packed(*product.b, b_.on_device()),
                        Matrices::packed(*product.c, c_.on_device()));
      }
      const std::int64_t step = rows_in_piece(ggml_row_size(slice.type, product.n()));
      for (std::int64_t row = 0; row < slice.rows; row += step)
        pieces_.push_back({product.c, start, row, std::min(row + step, slice.rows)});
      start += room_for(product);
    }
    return bytes;
  }

  bool fetch_c(std::size_t bytes, const Slice& slice, Clock::duration& converting) {
    const bool is_small = bytes <= piece_bytes;
    if (is_small) {
      c_.fetch(0, bytes);
    } else {
      for (auto& [c, start, first, end, arrival] : pieces_) {
        const std::size_t row_bytes = ggml_row_size(slice.type, c->ne[0]);
        c_.fetch(start + first * row_bytes, (end - first) * row_bytes, &arrival);
      }
      queue_.flush();
    }
    bool is_in_range = true;
    for (const Piece& piece : pieces_) {
      if (!is_small) piece.arrival.wait();
      const auto start = Clock::now();
      is_in_range = widen(piece, slice) && is_in_range;
      converting += Clock::now() - start;
    }
    return is_in_range;
  }

  bool widen(const Piece& piece, const Slice& slice) {
    const std::int64_t n = piece.c->ne[0];
    const std::size_t row_bytes = ggml_row_size(slice.type, n);
    return for_rows(piece.first, piece.end, slice.threads, [&](std::int64_t row) {
      return widen_row(c_.on_host() + piece.start + row * row_bytes, n, slice.type, factors_[row],
                       row_of<float>(*piece.c, slice.first_row + row));
    });
  }

  const Accelerator& accelerator_;
  cl::CommandQueue queue_;
  Staging a_, b_, c_;
  std::vector<float> factors_;  // of the slice's rows
  std::vector<Piece> pieces_;
};

}  // namespace

std::unique_ptr<Route> staged_route(const Accelerator& accelerator, cl::CommandQueue queue) {
  return std::make_unique<StagedRoute>(accelerator, std::move(queue));
}

}  // namespace clsweep::ggml
