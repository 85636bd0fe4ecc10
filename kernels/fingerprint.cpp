#include "kernels/fingerprint.hpp"

#include <fmt/format.h>

#include "kernels/notation.hpp"
#include "kernels/source_text.hpp"

namespace clsweep {
namespace {

// Changing this sample, or sample_devices(), changes every family's hash.
constexpr auto sample_problems = std::to_array<std::string_view>({
    "gemm m=1024 n=768 k=512",
    "gemm m=37 n=263 k=291 batch=2 layout=col ta=1 bias=m act=relu",
    "gemm m=8 n=512 k=2048 type=f16 tb=1 bias=1 act=gelu",
    "gemm m=60 n=72 k=100 type=f16 sum=f16 const=b",
    "gemm m=263 n=61 k=333 type=bf16 ta=1",
    "gemm m=48 n=272 k=304 type=i8 out=i8 bias=1",
    "gemm m=200 n=64 k=1000 batch=3 type=f64 tb=1",
    "gemm m=512 n=40 k=640 type=tf32",
    "gemm m=9 n=70 k=96 type=f16 btype=q4_0 tb=1 act=silu const=b",
    "gemm m=70 n=40 k=64 btype=q8_0 layout=col act=leaky_relu",
    "gemm m=3 n=40 k=160 type=bf16 btype=q5_0 tb=1",
    "gemm m=20 n=48 k=512 type=bf16 btype=q4_k tb=1 const=b",
    "gemm m=2 n=30 k=256 type=f16 btype=q6_k tb=1",
    "gemm m=30 n=50 k=70 btype=f16 tb=1 const=b",
    "gemm m=30 n=50 k=70 type=i8 out=f16 scale=1 tb=1 const=a",
    "conv n=1 c=20 h=9 w=9 k=12 r=3 s=3 type=f16 const=filter",
    "conv n=4 c=32 h=28 w=20 k=48 r=3 s=3 pad=1 bias=1 act=relu",
    "conv n=2 c=24 h=9 w=13 k=16 r=3 s=3 type=f16 layout=nhwc pass=bwd-data",
    "conv n=3 c=16 h=12 w=12 k=32 r=3 s=3 pad=1 type=bf16 layout=nhwc pass=bwd-filter",
    "conv n=2 c=6 h=31 w=17 k=20 r=5 s=2 stride=2 dilation=1x2 groups=2 type=f16 layout=nhwc",
    "conv n=2 c=8 h=15 w=15 k=8 r=3 s=2 stride=2x3 pad=1 pass=bwd-data",
    "conv n=2 c=64 h=14 w=14 k=96 r=1 s=1 type=f16 bias=1",
    "conv n=2 c=40 h=7 w=7 k=24 r=1 s=1 type=bf16 layout=nhwc pass=bwd-filter",
    "conv n=2 c=32 h=16 w=16 k=32 r=3 s=3 pad=1 groups=32 act=relu6",
    "conv n=2 c=12 h=19 w=11 k=12 r=5 s=5 stride=2 pad=2 groups=12 pass=bwd-data",
    "conv n=2 c=20 h=10 w=10 k=20 r=3 s=3 groups=20 pass=bwd-filter",
    "conv n=1 c=16 h=10 w=14 k=16 r=3 s=3 groups=16 type=f16 layout=nhwc",
});

// Each problem is planned for this many of the devices that take it, so that a hash is quick.
constexpr int devices_a_problem = 2;

// A value is picked by a hash of its own, so a list that is reordered gives the same config.
std::optional<Config> sample_config(const Space& space, std::size_t seed) {
  constexpr std::size_t max_draws = 500;
  Point point(space.parameters().size());
  for (std::size_t draw = 0; draw < max_draws; ++draw) {
    std::ranges::transform(space.parameters(), point.begin(), [&](const auto& parameter) {
      const std::uint64_t salt = number_from(parameter.name, seed * max_draws + draw);
      return std::ranges::min(parameter.values, {},
                              [&](int value) { return number_from("", salt + value); });
    });
    if (space.can_run(point)) return space.config_of(point);
  }
  return std::nullopt;
}

struct ArgumentDigits {
  std::string operator()(OffsetOf offset) const { return (*this)(offset.tensor); }
  std::string operator()(LocalMemory local) const { return (*this)(local.bytes); }
  std::string operator()(Counters counters) const { return (*this)(counters.count); }
  std::string operator()(ScratchImage image) const { return (*this)(image.index); }
  std::string operator()(Quad quad) const { return fmt::format("{}", fmt::join(quad, ",")); }
  std::string operator()(auto value) const {
    return std::to_string(static_cast<std::int64_t>(value));
  }
};

class PlanDigest {
 public:
  void add(const Plan& plan) {
    write("{} {}\n", plan.scratch_bytes, type_names[plan.scalar_type]);
    for (const Launch& launch : plan.launches) {
      add(launch.program);
      const Grid grid = launch.grid();
      write("{} {} / {}:", launch.kernel, fmt::join(grid.global, " "), fmt::join(grid.local, " "));
      for (const Argument& argument : launch.arguments)
        write(" {}={}", argument.index(), std::visit(ArgumentDigits(), argument));
    }
  }

  [[nodiscard]] std::string hash() const { return hash_of(text_); }

 private:
  template <typename... Values>
  void write(fmt::format_string<Values...> format, Values&&... values) {
    fmt::format_to(std::back_inserter(text_), format, std::forward<Values>(values)...);
  }

  // Programs start with the planner's definitions. What follows them recurs, and is read once.
  void add(const ProgramSource& program) {
    std::string_view rest = program.text;
    while (rest.starts_with("#define ") && contains(rest, "\n"))
      rest.remove_prefix(rest.find('\n') + 1);
    const auto [known, is_new] = bare_hashes_.try_emplace(hash_of(rest));
    if (is_new) known->second = hash_of(bare_code(rest));
    write("{}{} {} {}\n",
          std::string_view(program.text).substr(0, program.text.size() - rest.size()),
          known->second, build_options(program), program.needs_sm90a);
  }

  std::string text_;
  std::map<std::string, std::string> bare_hashes_;
};

Device sample_gpu(std::string platform, std::string name, std::int64_t ptx_level,
                  std::set<std::string> extensions = {}) {
  return {.name = std::move(name),
          .platform = std::move(platform),
          .driver = "580.0",
          .compute_units = 60,
          .max_group_size = 1024,
          .local_memory_bytes = 48 << 10,
          .global_memory_bytes = std::int64_t{16} << 30,
          .max_buffer_bytes = std::int64_t{4} << 30,
          .ptx_level = ptx_level,
          .max_image_side = 16384,
          .subgroup_sizes = {8, 16, 32},
          .extensions = std::move(extensions)};
}

Device sample_cpu(std::int64_t vector_bytes) {
  Device device =
      sample_gpu("Portable Computing Language", "CPU", 0, {"cl_arm_integer_dot_product_int8"});
  device.type = DeviceType::cpu;
  device.local_memory_bytes = 512 << 10;
  device.vector_bytes = vector_bytes;
  return device;
}

Device sample_amd(std::string chip) {
  Device device = sample_gpu("AMD Accelerated Parallel Processing", std::move(chip), 0);
  device.max_group_size = 256;
  device.local_memory_bytes = 64 << 10;
  return identified(std::move(device));
}

Device sample_xmx(std::vector<std::int64_t> subgroup_sizes) {
  Device device = sample_gpu("Intel", "Arc", 0, {"cl_intel_subgroup_matrix_multiply_accumulate"});
  device.local_memory_bytes = 64 << 10;
  device.subgroup_sizes = std::move(subgroup_sizes);
  return identified(std::move(device));
}

std::string digest_on(const std::vector<Device>& devices, const Family& family) {
  PlanDigest digest;
  std::size_t turn = 0;
  for (const std::string_view text : sample_problems) {
    const Problem problem = parse_problem(text);
    int left = devices_a_problem;
    for (std::size_t asked = 0; asked < devices.size() && left > 0; ++asked) {
      const Device& device = devices[turn++ % devices.size()];
      const Answer answer = family.offer(problem, device);
      const auto* offer = std::get_if<Offer>(&answer);
      const auto config = offer != nullptr ? sample_config(offer->space, turn) : std::nullopt;
      if (!config) continue;
      Call call = --left == 0 ? padded_call(problem, 3, 2) : dense_call(problem);
      call.adds_to_convolution = left == 0;
      try {
        if (const auto preparation = family.preparation(problem, call, device, *config)) {
          digest.add(preparation->plan);
          call = preparation->call;
        }
        digest.add(family.plan(problem, call, device, *config));
      } catch (const Declined&) {
        digest.add(Plan());
      }
    }
  }
  return digest.hash();
}

}  // namespace

const std::vector<Device>& sample_devices() {
  static const std::vector devices{
      sample_gpu("NVIDIA CUDA", "Hopper", 90),
      sample_gpu("rusticl", "zink", 0),
      sample_cpu(32),
      sample_gpu("clvk", "GPU", 0, {"cl_khr_fp16"}),
      sample_gpu("NVIDIA CUDA", "Ampere", 86),
      sample_gpu("Intel", "Arc", 0, {"cl_intel_subgroups", "cl_khr_integer_dot_product"}),
      sample_cpu(64)};
  return devices;
}

const std::vector<Device>& matrix_sample_devices() {
  static const std::vector devices{sample_amd("gfx1100"),   sample_amd("gfx1201"),
                                   sample_amd("gfx90a"),    sample_amd("gfx942"),
                                   sample_xmx({8, 16, 32}), sample_xmx({16, 32})};
  return devices;
}

std::string fingerprint_of(const Family& family) {
  const std::string usual = digest_on(sample_devices(), family);
  return usual != PlanDigest().hash() ? usual : digest_on(matrix_sample_devices(), family);
}

}  // namespace clsweep
