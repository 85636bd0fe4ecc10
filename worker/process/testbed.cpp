#include "worker/process/testbed.hpp"

#include <fmt/core.h>

namespace clsweep {

Testbed::Testbed(cl_context context, cl_command_queue queue, const Case& subject, Inputs inputs,
                 const Conventions& conventions)
    : context_(context),
      queue_(queue),
      subject_(subject),
      inputs_(inputs),
      conventions_(conventions),
      reference_(
          make_reference(subject.problem, subject.call, inputs,
                         {subject.accumulates, conventions.takes_alpha, conventions.takes_beta})) {
  bindings_.alpha = reference_->alpha();
  bindings_.beta = reference_->beta();
  bindings_.slope = Reference::slope;
  for (const Role role : tensor_roles) {
    const Tensor shape = tensor(subject.problem, role);
    if (shape.count == 0) continue;
    allocate(role, bytes_spanned(shape, subject.call[role]));
    bindings_.offsets.at(static_cast<std::size_t>(role)) =
        leading_guard(role) / size_of(shape.type) * block_of(shape.type).values +
        subject.call[role].offset;
    if (role != Role::c) upload(role);
    if (!conventions.offsets_are_bound) bind_interior(role);
  }
  opencl::check(clFinish(queue_), "clFinish");
}

bool Testbed::serves(const Case& subject, Inputs inputs, const Conventions& conventions) const {
  return subject.problem == subject_.problem && subject.call == subject_.call &&
         subject.accumulates == subject_.accumulates && inputs == inputs_ &&
         conventions == conventions_;
}

std::int64_t Testbed::bytes() const {
  std::int64_t total = testbed_bytes(subject_) + scratch_bytes_;
  for (const auto& [key, buffer] : copies_) total += std::get<std::int64_t>(key);
  return total;
}

// The plan lays out scratch memory from its very start. An offset counts whole blocks.
std::int64_t Testbed::leading_guard(Role role) const {
  if (role == Role::scratch) return 0;
  return conventions_.offsets_are_bound
             ? round_up(guard_bytes,
                        alignment_period * size_of(tensor(subject_.problem, role).type))
             : guard_bytes;
}

void Testbed::allocate(Role role, std::int64_t bytes) {
  const std::int64_t size = leading_guard(role) + round_up(bytes, 4) + guard_bytes;
  buffers_.erase(role);
  buffers_[role] = {opencl::create_buffer(context_, size), size};
  bindings_[role] = buffers_[role].first.get();
  poison(whole(role), 0, size);
}

// A kernel that is not told of the leading guard band gets a buffer that starts after it.
void Testbed::bind_interior(Role role) {
  const cl_buffer_region region{guard_bytes,
                                static_cast<std::size_t>(buffers_[role].second - guard_bytes)};
  interiors_.push_back(opencl::create<opencl::Buffer>(
      "clCreateSubBuffer", clCreateSubBuffer, whole(role), cl_mem_flags{CL_MEM_READ_WRITE},
      cl_buffer_create_type{CL_BUFFER_CREATE_TYPE_REGION}, &region));
  bindings_[role] = interiors_.back().get();
}

void Testbed::poison(cl_mem buffer, std::int64_t from, std::int64_t bytes) {
  std::array<std::byte, 4> pattern{};
  pattern.fill(reference_->poison());
  opencl::check(clEnqueueFillBuffer(queue_, buffer, pattern.data(), pattern.size(), from, bytes, 0,
                                    nullptr, nullptr),
                "clEnqueueFillBuffer");
}

void Testbed::upload(Role role) {
  const auto contents = reference_->contents(role);
  opencl::check(clEnqueueWriteBuffer(queue_, whole(role), CL_TRUE, leading_guard(role),
                                     contents.size(), contents.data(), 0, nullptr, nullptr),
                "clEnqueueWriteBuffer");
}

void Testbed::read(cl_mem buffer, std::int64_t from, std::span<std::byte> into, bool wait) {
  opencl::check(clEnqueueReadBuffer(queue_, buffer, wait ? CL_TRUE : CL_FALSE, from, into.size(),
                                    into.data(), 0, nullptr, nullptr),
                "clEnqueueReadBuffer");
}

const Bindings& Testbed::bindings_for(const Executable& executable) {
  const std::int64_t needed = round_up(executable.scratch_bytes(), 4);
  if (needed == 0) return bindings_;
  if (!buffers_.contains(Role::scratch) || buffers_[Role::scratch].second < needed + guard_bytes) {
    allocate(Role::scratch, needed);
  } else if (needed != scratch_bytes_) {
    poison(whole(Role::scratch), needed, guard_bytes);
  }
  scratch_bytes_ = needed;
  return bindings_;
}

cl_mem Testbed::prepared_copy(const Call& call, const std::function<void(const Bindings&)>& make) {
  constexpr std::size_t most_copies = 3;
  const std::tuple key{call.prepared, call[constant_of(subject_.problem).value()],
                       call.prepared_bytes};
  if (copies_.contains(key)) return copies_.at(key).get();
  if (copies_.size() >= most_copies) copies_.clear();
  Bindings bindings = bindings_;
  if (const auto shape = prepared_image(subject_.problem, call)) {
    opencl::Buffer image = create_image(context_, *shape);
    bindings.images.front() = image.get();
    make(bindings);
    return (copies_[key] = std::move(image)).get();
  }
  const std::int64_t end = round_up(call.prepared_bytes, 4);
  opencl::Buffer copy = opencl::create_buffer(context_, end + guard_bytes);
  poison(copy.get(), 0, end + guard_bytes);
  bindings[Role::scratch] = copy.get();
  make(bindings);
  std::vector<std::byte> band(guard_bytes);
  read(copy.get(), end, band, true);
  has_overrun_a_copy_ =
      has_overrun_a_copy_ || std::ranges::count(band, reference_->poison()) < guard_bytes;
  return (copies_[key] = std::move(copy)).get();
}

void Testbed::reset_output() {
  if (scratch_bytes_ > 0) poison(whole(Role::scratch), 0, scratch_bytes_);
  if (subject_.accumulates) {
    upload(Role::c);
  } else {
    poison(whole(Role::c), 0, buffers_[Role::c].second);
  }
}

std::pair<Verdict, std::string> Testbed::judge_output(bool summed_directly) {
  // Kept between checks, since touching fresh pages costs more than the check itself.
  static std::vector<std::byte> room;
  const std::size_t size = buffers_[Role::c].second - guard_bytes;
  if (room.size() < size) room.resize(size);
  const std::span output(room.data(), size);
  read(whole(Role::c), guard_bytes, output, true);
  return {reference_->judge(output, summed_directly),
          hash_of({reinterpret_cast<const char*>(room.data()), size})};
}

std::string Testbed::breached_guard() {
  if (has_overrun_a_copy_) return "it wrote past the end of the prepared copy";
  // Before and after each buffer in turn.
  std::vector<std::byte> bands(2 * role_names.all.size() * guard_bytes, reference_->poison());
  for (const auto& [role, buffer] : buffers_) {
    const auto pair = std::span(bands).subspan(2 * static_cast<std::size_t>(role) * guard_bytes);
    const bool scratch = role == Role::scratch;
    if (!scratch) read(whole(role), 0, pair.first(guard_bytes), false);
    read(whole(role), scratch ? scratch_bytes_ : buffer.second - guard_bytes,
         pair.subspan(guard_bytes, guard_bytes), false);
  }
  opencl::check(clFinish(queue_), "clFinish");
  const auto stray =
      std::ranges::find_if(bands, [&](auto byte) { return byte != reference_->poison(); });
  if (stray == bands.end()) return "";
  const auto band = (stray - bands.begin()) / guard_bytes;
  return fmt::format("it wrote {} {}", band % 2 == 0 ? "before the start of" : "past the end of",
                     role_names.all.at(band / 2));
}

}  // namespace clsweep
