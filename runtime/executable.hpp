#pragma once

#include <functional>
#include <optional>
#include <span>

#include "device/opencl/programs.hpp"
#include "kernels/plan.hpp"
#include "runtime/image_pool.hpp"

namespace clsweep {

// What changes from one call of a plan to the next. Buffers and offsets go by Role.
struct Bindings {
  std::array<cl_mem, role_names.all.size()> buffers{};
  std::array<std::int64_t, tensor_roles.size()> offsets{};
  Images images{};  // if these are null, the executable provides any that it needs
  double alpha = 1;
  double beta = 0;
  double slope = 0;

  cl_mem& operator[](Role role) { return buffers.at(static_cast<std::size_t>(role)); }
  cl_mem operator[](Role role) const { return buffers.at(static_cast<std::size_t>(role)); }
};

// A plan with its kernels built and their fixed arguments set. The tuner and the library both
// launch through this, so what is timed is what runs. For one thread at a time, and one queue.
class Executable {
 public:
  // Throws a BuildError if a kernel does not build, or does not fit the device.
  Executable(const Plan& plan, opencl::Programs& programs);

  [[nodiscard]] std::int64_t scratch_bytes() const { return scratch_bytes_; }
  [[nodiscard]] const std::vector<ImageShape>& images() const { return images_; }
  [[nodiscard]] std::size_t launches() const { return steps_.size(); }
  // Whether a launch could be refused after an earlier one has written to C.
  [[nodiscard]] bool writes_in_steps() const { return writes_in_steps_; }
  // If it throws, the launches before the one that failed are enqueued, and later commands wait.
  void enqueue(cl_command_queue queue, const Bindings& bindings, const Ordering& ordering = {});
  // Waits, and throws if a launch failed. OpenCLOn12 tells of a kernel that does not compile only
  // through its event, and that is thrown as a BuildError. For an in-order queue.
  void enqueue_and_confirm(cl_command_queue queue, const Bindings& bindings,
                           const std::function<void()>& once_enqueued);

 private:
  // An offset or a scalar, which a kernel keeps from one launch to the next.
  template <typename Source>
  struct Number {
    cl_uint index;
    Source source;
    std::optional<std::uint64_t> bits_set;
  };

  // See kernels/bundle.hpp. It has no words if the kernel takes its values one by one.
  struct Bundle {
    cl_uint index = 0;
    std::vector<std::uint32_t> words;
    bool has_changed = false;
  };

  struct Step {
    opencl::Kernel kernel;
    Grid grid;
    // Set at each call, since a new buffer may have the handle of one that was released.
    std::vector<std::pair<cl_uint, Role>> buffers;
    std::vector<std::pair<cl_uint, ScratchImage>> images;
    std::vector<Number<OffsetOf>> offsets;
    std::vector<Number<Scalar>> scalars;
    opencl::Buffer counters;  // if it takes any
    Turns turns;              // at those
    Bundle bundle;

    template <typename Value>
    void set_value(cl_uint place, const Value& value);
  };

  // Calls enqueue(bindings, ordering), with images of its own if the bindings lack them.
  void with_images(const Bindings& bindings, const Ordering& ordering, const auto& enqueue);
  void enqueue_steps(cl_command_queue queue, const Bindings& bindings, const Ordering& ordering);
  void bind(Step& step, const Bindings& bindings) const;
  void launch(Step& step, cl_command_queue queue, const Bindings& bindings,
              std::span<const cl_event> waits, cl_event* done) const;

  std::vector<Step> steps_;
  bool writes_in_steps_ = false;
  std::int64_t scratch_bytes_;
  Type scalar_type_;
  bool has_narrow_offsets_;
  std::vector<ImageShape> images_;
  ImagePool own_images_;
};

}  // namespace clsweep
