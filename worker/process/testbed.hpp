#pragma once

#include "kernels/family.hpp"
#include "runtime/executable.hpp"
#include "worker/allowances.hpp"
#include "worker/requests.hpp"

namespace clsweep {

// A multiple of every alignment that a kernel cares about.
inline constexpr std::int64_t guard_bytes = 4096;

// One call's tensors on the device, each between two poisoned guard bands.
class Testbed {
 public:
  Testbed(cl_context context, cl_command_queue queue, const Case& subject, Inputs inputs,
          const Conventions& conventions);

  [[nodiscard]] bool serves(const Case& subject, Inputs inputs,
                            const Conventions& conventions) const;
  [[nodiscard]] std::int64_t bytes() const;

  // Makes room for the plan's scratch memory.
  const Bindings& bindings_for(const Executable& executable);

  // The copy that the call reads. If it is new, `make` gets bindings to write it through.
  cl_mem prepared_copy(const Call& call, const std::function<void(const Bindings&)>& make);

  // Gives C its starting contents, and poisons the scratch memory.
  void reset_output();
  // The verdict on C, and a hash of its bits.
  std::pair<Verdict, std::string> judge_output(bool summed_directly);
  // Says which guard band was written to, or is empty.
  std::string breached_guard();

 private:
  void allocate(Role role, std::int64_t bytes);
  void poison(cl_mem buffer, std::int64_t from, std::int64_t bytes);
  [[nodiscard]] std::int64_t leading_guard(Role role) const;
  void upload(Role role);
  void bind_interior(Role role);
  [[nodiscard]] cl_mem whole(Role role) const { return buffers_.at(role).first.get(); }
  void read(cl_mem buffer, std::int64_t from, std::span<std::byte> into, bool wait);

  cl_context context_;
  cl_command_queue queue_;
  Case subject_;
  Inputs inputs_;
  Conventions conventions_;
  std::unique_ptr<Reference> reference_;
  std::map<Role, std::pair<opencl::Buffer, std::int64_t>> buffers_;  // with their sizes
  std::vector<opencl::Buffer> interiors_;
  // By how each lies, its placement and its size. A guard band follows a buffer.
  std::map<std::tuple<PreparedAs, Placement, std::int64_t>, opencl::Buffer> copies_;
  bool has_overrun_a_copy_ = false;
  Bindings bindings_;
  std::int64_t scratch_bytes_ = 0;
};

}  // namespace clsweep
