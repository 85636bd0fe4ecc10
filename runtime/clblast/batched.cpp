// GemmBatched gives each product its own offsets and scalars, and our kernels take strides. Most
// batches are a few evenly spaced runs. Many small products that are not are copied into one.
#include <bit>

#include "os/error.hpp"
#include "runtime/clblast/rules.hpp"
#include "runtime/clblast/steps.hpp"

namespace clsweep::drop_in {
namespace {

constexpr std::array matrices{Role::a, Role::b, Role::c};
constexpr std::size_t runs_worth_gathering = 8;
// A larger product takes longer than its launch.
constexpr double flops_worth_gathering = 1 << 27;

// How many of the first members have the same scalars, and offsets that rise in even steps.
std::size_t run_length(std::span<const Member> members) {
  const auto continues = [&](std::size_t i) {
    for (std::size_t role = 0; role < matrices.size(); ++role) {
      const auto at = [&](std::size_t member) { return members[member].offsets.at(role); };
      if (at(i) < at(i - 1) || at(i) - at(i - 1) != at(1) - at(0)) return false;
    }
    return members[i].scalars == members[0].scalars;
  };
  std::size_t length = 1;
  while (length < members.size() && continues(length)) ++length;
  return length;
}

Invocation strided_call(Gemm problem, Operands operands, std::span<const Member> run) {
  problem.batch = std::ssize(run);
  for (std::size_t role = 0; role < matrices.size(); ++role) {
    operands.at(role).offset = run[0].offsets.at(role);
    if (run.size() > 1)
      operands.at(role).stride = run[1].offsets.at(role) - run[0].offsets.at(role);
  }
  return invocation_of(problem, run[0].scalars, operands, {});
}

std::vector<Invocation> runs_of(const Gemm& problem, const Operands& operands,
                                std::span<const Member> members) {
  std::vector<Invocation> runs;
  while (!members.empty()) {
    const auto run = members.first(run_length(members));
    try {
      runs.push_back(strided_call(problem, operands, run));
    } catch (const InputError&) {
      // Its matrices of C interleave in a way that strides cannot say, or it spans too much.
      for (const Member& one : run) runs.push_back(strided_call(problem, operands, {&one, 1}));
    }
    members = members.subspan(run.size());
  }
  return runs;
}

// Runner::run sees only one run at a time. Gathering needs no such check: it copies all
// inputs before it writes.
void require_apart(const std::vector<Invocation>& runs) {
  const Problem& problem = runs.front().problem;
  const auto footprints = [&](Role role) {
    const auto start = BufferStart::of(runs.front().bindings[role]);
    std::vector<Footprint> all;
    all.reserve(runs.size());
    for (const Invocation& run : runs)
      all.emplace_back(start, tensor(run.problem, role), run.call[role]);
    return all;
  };
  const auto outputs = footprints(Role::c);
  for (const Role role : {Role::a, Role::b}) {
    const auto inputs = footprints(role);
    for (std::size_t i = 0; i < runs.size(); ++i) {
      const auto overlaps = [&](const Footprint& output) { return output.overlaps(inputs[i]); };
      if (runs[i].bindings.alpha != 0 && std::ranges::any_of(outputs, overlaps))
        refuse_overlap(problem, role);
    }
  }
}

void run_in_turn(Runner& runner, std::vector<Invocation> runs, const Ordering& whole) {
  require_apart(runs);
  Steps steps(runner.queue(), whole);
  std::size_t done = 0;
  for (Invocation& run : runs) {
    run.ordering = steps.next(&run == &runs.back());
    try {
      runner.run(run);
    } catch (const Declined& reason) {
      throw Unfinished(reason, done);
    } catch (const InputError& reason) {
      throw Unfinished(Declined(reason.what()), done);
    }
    done += static_cast<std::size_t>(tensor(run.problem, Role::c).count);
  }
}

// As rearrange.cl's Member.
opencl::Buffer table_of(cl_context context, Type type, std::span<const Member> members) {
  const auto bits = [&](double value) -> cl_ulong {
    if (type == Type::f64) return std::bit_cast<cl_ulong>(value);
    return std::bit_cast<cl_uint>(static_cast<float>(value));
  };
  std::vector<cl_ulong> table;
  for (const auto& [offsets, scalars] : members) {
    table.insert(table.end(),
                 {offsets[0], offsets[1], offsets[2], bits(scalars.alpha), bits(scalars.beta)});
  }
  return opencl::create<opencl::Buffer>("clCreateBuffer", clCreateBuffer, context,
                                        cl_mem_flags{CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR},
                                        table.size() * sizeof(cl_ulong), table.data());
}

// Halves are staged as floats, so that a product is rounded only after it has been scaled.
void run_gathered(Runner& runner, const Gemm& problem, const Operands& operands,
                  std::span<const Member> members, const Ordering& whole) {
  Gemm dense = problem;
  dense.type = sum_type(problem.type);
  Operands staged;
  std::int64_t end = 0;
  for (std::size_t role = 0; role < matrices.size(); ++role) {
    const auto [type, count, lines, length, declared] = tensor(dense, matrices.at(role));
    staged.at(role) = {nullptr, static_cast<std::size_t>(end), static_cast<std::size_t>(length),
                       static_cast<std::size_t>(lines * length)};
    end = round_up(end + count * lines * length, staging_alignment);
  }
  const auto table = table_of(runner.in_context()->context.get(), problem.type, members);

  runner.stage(end * size_of(dense.type), whole, [&](cl_mem staging, const Ordering& ordering) {
    Steps steps(runner.queue(), ordering);
    Bindings bindings{{operands[0].buffer, operands[1].buffer, operands[2].buffer}};
    bindings[Role::bias] = table.get();
    bindings[Role::scratch] = staging;
    for (const Role role : {Role::a, Role::b}) {
      const auto index = static_cast<std::size_t>(role);
      const auto [type, count, lines, length, declared] = tensor(dense, role);
      rearrange(runner, "gather", problem.type, count * lines * length,
                {Role::bias, as_int(static_cast<int>(role)), role, narrowed(operands.at(index).ld),
                 as_int(lines), as_int(length), Role::scratch, narrowed(staged.at(index).offset)},
                bindings, steps.next());
    }
    for (Operand& operand : staged) operand.buffer = staging;
    Invocation product = invocation_of(dense, {1, 0}, staged, steps.next());
    runner.run(product);
    const auto [type, count, lines, length, declared] = tensor(dense, Role::c);
    rearrange(runner, "scatter", problem.type, count * lines * length,
              {Role::bias, Role::scratch, narrowed(staged[2].offset), Role::c,
               narrowed(operands[2].ld), as_int(lines), as_int(length)},
              bindings, steps.next(true));
  });
}

bool is_worth_gathering(const Gemm& problem) {
  double elements = 0;
  for (const Role role : matrices) elements += tensor(problem, role).elements();
  return flops(problem) <= flops_worth_gathering * static_cast<double>(problem.batch) &&
         elements * static_cast<double>(size_of(sum_type(problem.type))) <= staging_budget_bytes;
}

}  // namespace

void gemm_batched(const Target& target, const Shape& shape, const Operands& operands,
                  std::span<const Member> members) {
  const auto runner = runner_for(target);
  const Gemm problem = problem_of(target.type, shape, members.size());
  for (std::size_t role = 0; role < matrices.size(); ++role) {
    Operand furthest = operands.at(role);
    for (const Member& member : members) {
      furthest.offset = std::max(furthest.offset, member.offsets.at(role));
    }
    require_matrices(problem, matrices.at(role), furthest, matrices.at(role) != Role::c);
  }
  const Ordering whole{.done = target.event, .queue_is_out_of_order = runner->out_of_order()};
  auto runs = runs_of(problem, operands, members);
  if (runs.size() >= runs_worth_gathering && is_worth_gathering(problem)) {
    run_gathered(*runner, problem, operands, members, whole);
  } else {
    run_in_turn(*runner, std::move(runs), whole);
  }
}

}  // namespace clsweep::drop_in
