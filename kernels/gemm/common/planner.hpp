#pragma once

#include "kernels/launches.hpp"

namespace clsweep::gemm {

// Matrices, or windows onto a convolution's tensors.
enum class Operands : std::uint8_t { strided, windows };

// A or B as a kernel sees it. See product.cl.
struct Operand {
  bool k_major;
  bool whole_quads;             // aligned ones, along its contiguous direction
  std::int64_t alignment;       // every line starts at a multiple of this many elements
  std::int64_t whole_runs = 1;  // and it consists of whole runs of this many
  bool in_image = false;

  [[nodiscard]] bool aligned_to(std::int64_t elements) const { return alignment % elements == 0; }
};

// The orientation in which a kernel wants an operand copied, or nothing to leave it where it is.
enum class Packing : std::uint8_t { none, k_major, row_contiguous };

// Which operands a kernel wants to read through images.
struct InImages {
  bool a = false;
  bool b = false;
};

// Whether kernels get HALF_SUMS=1, and so may keep their running sums in f16.
bool has_half_sums(const Gemm& problem, const Device& device);

// Nothing unless the copy is one of those that a product makes.
std::optional<bool> is_k_major(PreparedAs copy);

// A core's kernel. The arguments of product.cl come before its own.
struct MainKernel {
  std::string name;
  std::int64_t groups;
  std::int64_t group_size;
  KernelArguments arguments;
  std::string options;
  bool needs_sm90a = false;
  Files variant;  // files that the config picks, which come before the core's own
};

// Of a tile's parts along K, for joining.cl to add them up with no second launch.
std::int64_t most_joined_bytes(const Device& device);

// Builds the plan that all cores share: any copies of the operands, the core's own kernel, and a
// reduction if K was split. Subclasses say where the operands lie.
class Planner {
 public:
  Planner(const Planner&) = delete;
  Planner& operator=(const Planner&) = delete;
  virtual ~Planner() = default;

  [[nodiscard]] const Gemm& problem() const { return problem_; }  // row-major
  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] virtual Operands operands() const = 0;
  [[nodiscard]] virtual Operand a() const = 0;
  [[nodiscard]] virtual Operand b() const = 0;

  // Weights of another type stay where they are.
  virtual void pack(Packing a, Packing b) = 0;
  // For a kernel that reads through images.cl. Only matrices can be copied so.
  virtual void pack_into_images(InImages /*operands*/) {}
  // Decodes quantised weights into scratch memory, for a kernel that cannot.
  virtual void expand_weights() {}
  // The decoder, if the kernel reads such weights.
  [[nodiscard]] virtual Files decoder_files() const { return {}; }
  // Into at most `parts`, each a multiple of `step` deep.
  void split_k(std::int64_t parts, std::int64_t step);
  // For a core that includes joining.cl, after split_k(). Each holder has so many sums of a tile.
  void allow_joining(std::int64_t tile_m, std::int64_t tile_n, std::int64_t sums_of_a_holder);
  void visit_in_bands(int tile_rows) { band_ = tile_rows; }
  void fix_geometry() { fixed_ = true; }
  // For a kernel that gains nothing from it, so that one program serves all sizes.
  void ignore_alignment() { uses_alignment_ = false; }
  std::int64_t reserve_scratch(std::int64_t bytes) { return plan_.reserve_scratch(bytes); }

  void define(std::string_view name, const auto& value) { definitions_ += definition(name, value); }
  void define(const Config& config, std::initializer_list<const char*> names);

  // Counts every matrix of the batch and every part of K.
  [[nodiscard]] std::int64_t tiles(std::int64_t tile_m, std::int64_t tile_n) const;

  Plan finish(const MainKernel& kernel, const Files& files, const Files& reduction_files) &&;

 protected:
  // What tells a kernel where its tensors lie.
  struct Addressing {
    KernelArguments a, b, c;  // buffers and offsets
    KernelArguments geometry;
    std::string definitions;
    bool c_aligned;
    Role any_buffer = Role::a;  // stands in for an absent bias
  };

  // `start` holds any launches that come first.
  Planner(const Gemm& problem, const Device& device, std::array<Scalar, 2> scalars, Plan start);

  // If `parts` is given, the kernel writes those matrices of the scratch buffer, and not C.
  [[nodiscard]] virtual Addressing addressing(const std::optional<Placement>& parts,
                                              bool fixed) const = 0;
  void add_launch(Launch launch) { plan_.launches.push_back(std::move(launch)); }
  ScratchImage reserve_image(const ImageShape& shape) {
    plan_.images.push_back(shape);
    return {plan_.images.size() - 1};
  }
  Plan take_plan() { return std::move(plan_); }

 private:
  [[nodiscard]] KernelArguments arguments_for(const Addressing& addressing, bool partial) const;
  [[nodiscard]] std::string definitions_for(const Addressing& addressing, bool partial) const;
  [[nodiscard]] Launch reduction(const Placement& parts, const Files& files) const;

  Gemm problem_;
  const Device& device_;
  std::array<Scalar, 2> scalars_;
  Plan plan_;
  std::int64_t wanted_parts_ = 1;
  std::int64_t split_depth_;
  KernelArguments joining_;  // empty unless the core's kernel adds up the parts
  int band_ = 1;
  bool fixed_ = false;
  bool uses_alignment_ = true;
  std::string definitions_;
};

// The largest power of two, up to alignment_period, that divides all of these.
std::int64_t common_alignment(std::initializer_list<std::int64_t> values);

}  // namespace clsweep::gemm
