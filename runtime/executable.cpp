#include "runtime/executable.hpp"

#include <bit>
#include <cstring>
#include <numeric>
#include <utility>

#include "kernels/bundle.hpp"
#include "os/error.hpp"

namespace clsweep {
namespace {

template <typename Value>
void set_argument(cl_kernel kernel, cl_uint index, Value value) {
  // NOLINTNEXTLINE(bugprone-sizeof-expression): a buffer's handle is a pointer
  opencl::check(clSetKernelArg(kernel, index, sizeof(Value), static_cast<const void*>(&value)),
                "clSetKernelArg");
}

cl_int narrowed(std::int64_t offset) {
  if (!std::in_range<cl_int>(offset))
    throw InputError("an offset must be below 2^31, since the device has no 64-bit integers");
  return static_cast<cl_int>(offset);
}

opencl::Buffer zeroed(cl_context context, Counters counters) {
  std::vector<cl_uint> zeros(counters.count);
  return opencl::create<opencl::Buffer>("clCreateBuffer", clCreateBuffer, context,
                                        cl_mem_flags{CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR},
                                        zeros.size() * sizeof(cl_uint), zeros.data());
}

}  // namespace

template <typename Value>
void Executable::Step::set_value(cl_uint place, const Value& value) {
  if (bundle.words.empty()) return set_argument(kernel.get(), place, value);
  std::memcpy(&bundle.words[place], &value, sizeof value);
  bundle.has_changed = true;
}

Executable::Executable(const Plan& plan, opencl::Programs& programs)
    : scratch_bytes_(plan.scratch_bytes),
      scalar_type_(plan.scalar_type),
      has_narrow_offsets_(plan.has_narrow_offsets),
      images_(plan.images),
      own_images_(programs.context()) {
  for (const Launch& launch : plan.launches) {
    Step step{.kernel = programs.kernel(launch.program, launch.kernel), .grid = launch.grid()};
    cl_kernel kernel = step.kernel.get();
    const ArgumentPlaces places = places_of(plan, launch);
    step.bundle = {places.bundle_index, std::vector<std::uint32_t>(places.bundle_words)};
    for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
      const Argument& argument = launch.arguments[i];
      const cl_uint index = places.of_arguments[i];
      if (const auto* number = std::get_if<std::int32_t>(&argument)) {
        step.set_value(index, *number);
      } else if (const auto* wide = std::get_if<std::int64_t>(&argument)) {
        step.set_value(index, *wide);
      } else if (const auto* quad = std::get_if<Quad>(&argument)) {
        step.set_value(index, *quad);
      } else if (const auto* memory = std::get_if<LocalMemory>(&argument)) {
        const auto bytes = static_cast<std::size_t>(memory->bytes);
        opencl::check(clSetKernelArg(kernel, index, bytes, nullptr), "clSetKernelArg");
      } else if (const auto* counters = std::get_if<Counters>(&argument)) {
        step.counters = zeroed(programs.context(), *counters);
        set_argument(kernel, index, step.counters.get());
      } else if (const auto* image = std::get_if<ScratchImage>(&argument)) {
        step.images.emplace_back(index, *image);
      } else if (const auto* role = std::get_if<Role>(&argument)) {
        step.buffers.emplace_back(index, *role);
        if (*role == Role::c && &launch != &plan.launches.back()) writes_in_steps_ = true;
      } else if (const auto* offset = std::get_if<OffsetOf>(&argument)) {
        step.offsets.push_back({index, *offset});
      } else {
        step.scalars.push_back({index, std::get<Scalar>(argument)});
      }
    }
    const auto& local = step.grid.local;
    programs.require_fit(
        step.kernel, launch.kernel,
        std::reduce(local.begin(), local.end(), std::size_t{1}, std::multiplies()));
    steps_.push_back(std::move(step));
  }
}

void Executable::bind(Step& step, const Bindings& bindings) const {
  cl_kernel kernel = step.kernel.get();
  for (const auto& [index, role] : step.buffers) set_argument(kernel, index, bindings[role]);
  for (const auto& [index, image] : step.images)
    set_argument(kernel, index, bindings.images.at(image.index));
  for (auto& [index, of, bits_set] : step.offsets) {
    const auto offset = bindings.offsets.at(static_cast<std::size_t>(of.tensor)) + of.skipped;
    if (bits_set == std::bit_cast<std::uint64_t>(offset)) continue;
    if (has_narrow_offsets_) {
      step.set_value(index, narrowed(offset));
    } else {
      step.set_value(index, offset);
    }
    bits_set = offset;
  }
  const std::array values{bindings.alpha, bindings.beta, bindings.slope, 0.0, 1.0};
  for (auto& [index, scalar, bits_set] : step.scalars) {
    const double value = values.at(static_cast<std::size_t>(scalar));
    if (bits_set == std::bit_cast<std::uint64_t>(value)) continue;
    if (scalar_type_ == Type::f64) step.set_value(index, value);
    if (scalar_type_ == Type::f32) step.set_value(index, static_cast<cl_float>(value));
    if (scalar_type_ == Type::i32) step.set_value(index, static_cast<cl_int>(value));
    bits_set = std::bit_cast<std::uint64_t>(value);
  }
  if (Bundle& bundle = step.bundle; bundle.has_changed) {
    opencl::check(clSetKernelArg(kernel, bundle.index, std::span(bundle.words).size_bytes(),
                                 bundle.words.data()),
                  "clSetKernelArg");
    bundle.has_changed = false;
  }
}

void Executable::launch(Step& step, cl_command_queue queue, const Bindings& bindings,
                        std::span<const cl_event> waits, cl_event* done) const {
  bind(step, bindings);
  const auto& [global, local] = step.grid;
  opencl::check(
      clEnqueueNDRangeKernel(queue, step.kernel.get(), static_cast<cl_uint>(global.size()), nullptr,
                             global.data(), local.empty() ? nullptr : local.data(),
                             static_cast<cl_uint>(waits.size()),
                             waits.empty() ? nullptr : waits.data(), done),
      "clEnqueueNDRangeKernel");
}

void Executable::with_images(const Bindings& bindings, const Ordering& ordering,
                             const auto& enqueue) {
  if (images_.empty() || bindings.images.front() != nullptr) return enqueue(bindings, ordering);
  own_images_.use(images_, ordering, [&](const Images& images, const Ordering& in_turn) {
    Bindings complete = bindings;
    complete.images = images;
    enqueue(complete, in_turn);
  });
}

void Executable::enqueue(cl_command_queue queue, const Bindings& bindings,
                         const Ordering& ordering) {
  with_images(bindings, ordering, [&](const Bindings& complete, const Ordering& in_turn) {
    enqueue_steps(queue, complete, in_turn);
  });
}

void Executable::enqueue_steps(cl_command_queue queue, const Bindings& bindings,
                               const Ordering& ordering) {
  std::span<const cl_event> waits = ordering.wait_for;
  opencl::Event previous;
  cl_event previous_handle = nullptr;
  for (Step& step : steps_) {
    const bool last = &step == &steps_.back();
    cl_event link = nullptr;
    cl_event* const to_next = ordering.queue_is_out_of_order ? &link : nullptr;
    const Ordering own{waits, last ? ordering.done : to_next,
                       ordering.queue_is_out_of_order && step.counters};
    try {
      step.turns.take(own, [&](const Ordering& in_turn) {
        launch(step, queue, bindings, in_turn.wait_for, in_turn.done);
      });
    } catch (const opencl::Error&) {
      opencl::hold_back_until(queue, previous_handle);
      throw;
    }
    previous.reset(link);
    previous_handle = link;
    waits = std::span(&previous_handle, link == nullptr ? 0 : 1);
  }
}

void Executable::enqueue_and_confirm(cl_command_queue queue, const Bindings& bindings,
                                     const std::function<void()>& once_enqueued) {
  std::vector<opencl::Event> events;
  with_images(bindings, {}, [&](const Bindings& complete, const Ordering& /*ordering*/) {
    for (Step& step : steps_) {
      cl_event done = nullptr;
      launch(step, queue, complete, {}, &done);
      if (done != nullptr) events.emplace_back(done);
    }
  });
  once_enqueued();
  const cl_int finished = clFinish(queue);
  for (const opencl::Event& event : events) {
    const auto state = opencl::info<cl_int>("clGetEventInfo", clGetEventInfo, event.get(),
                                            cl_event_info{CL_EVENT_COMMAND_EXECUTION_STATUS});
    if (state == CL_BUILD_PROGRAM_FAILURE)
      throw opencl::BuildError(opencl::Error(state, "the first launch").what());
    if (state < 0) throw opencl::Error(state, "a launch");
  }
  opencl::check(finished, "clFinish");
}

}  // namespace clsweep
