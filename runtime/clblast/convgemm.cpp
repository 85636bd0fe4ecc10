#include "runtime/clblast/rules.hpp"
#include "runtime/clblast/steps.hpp"

namespace clsweep::drop_in {
namespace {

using clblast::StatusCode;

Direction direction_of(const Axis& axis) {
  if (axis.image == 0 || axis.filter == 0 || axis.stride == 0) {
    throw Refusal(StatusCode::invalid_dimension);
  }
  for (const std::size_t size : {axis.image, axis.filter, axis.pad, axis.stride, axis.dilation}) {
    require_at_least("a size", narrowed(size), 0);
  }
  Direction direction{narrowed(axis.image),    narrowed(axis.filter), narrowed(axis.stride),
                      narrowed(axis.dilation), narrowed(axis.pad),    narrowed(axis.pad)};
  // A filter that is larger than the padded image still gives one pixel.
  direction.pad_after += std::max<std::int64_t>(0, direction.reach() - direction.padded());
  return direction;
}

// Runner::run does not see the operands that are staged.
void require_apart(const Conv& problem, Type type, const Operands& operands) {
  const auto footprint = [&](Role role) {
    const Operand& operand = operands.at(static_cast<std::size_t>(role));
    Tensor shape = tensor(problem, role);
    shape.type = type;
    return Footprint(BufferStart::of(operand.buffer), shape, {narrowed(operand.offset)});
  };
  for (const Role role : {Role::a, Role::b}) {
    if (footprint(Role::c).overlaps(footprint(role))) refuse_overlap(problem, role);
  }
}

// Winograd's rounding errors are larger than those that the application has been living with.
void convolve(Runner& runner, const Conv& problem, const Operands& operands,
              const Ordering& ordering) {
  Invocation invocation{problem, dense_call(problem), {}, ordering};
  invocation.call.direct_sums_only = true;
  for (const Role role : {Role::a, Role::b, Role::c}) {
    const Operand& operand = operands.at(static_cast<std::size_t>(role));
    invocation.bindings[role] = operand.buffer;
    invocation.call[role].offset = narrowed(operand.offset);
  }
  runner.run(invocation);
}

void convolve_flipped(Runner& runner, const Conv& problem, const Operands& operands,
                      const Ordering& whole) {
  const std::int64_t elements = tensor(problem, Role::b).length;
  runner.stage(elements * size_of(problem.type), whole,
               [&](cl_mem staging, const Ordering& ordering) {
                 Steps steps(runner.queue(), ordering);
                 rearrange(runner, "flip", problem.type, elements,
                           {Role::b, narrowed(operands[1].offset),
                            as_int(problem.y.filter * problem.x.filter), Role::c},
                           {{nullptr, operands[1].buffer, staging}}, steps.next());
                 convolve(runner, problem, {operands[0], {staging}, operands[2]}, steps.next(true));
               });
}

// The convolution families have no f64, so there the filters multiply unfolded images.
void multiply_unfolded(Runner& runner, const Conv& problem, bool flipped, const Operands& operands,
                       const Ordering& whole) {
  Gemm product{.m = problem.k,
               .n = problem.y.result() * problem.x.result(),
               .k = terms_of(problem),
               .type = Type::f64};
  validate(product);
  const auto m = static_cast<std::size_t>(product.m);
  const auto n = static_cast<std::size_t>(product.n);
  const auto k = static_cast<std::size_t>(product.k);
  const std::int64_t image_bytes = product.k * product.n * size_of(Type::f64);
  const std::int64_t at_once =
      std::clamp<std::int64_t>(staging_budget_bytes / image_bytes, 1, problem.n);

  runner.stage(at_once * image_bytes, whole, [&](cl_mem staging, const Ordering& ordering) {
    Steps steps(runner.queue(), ordering);
    for (std::int64_t first = 0; first < problem.n; first += at_once) {
      product.batch = std::min(at_once, problem.n - first);
      KernelArguments arguments{
          Role::a, narrowed(operands[0].offset) + first * strides_of(problem, Part::image).outer,
          as_int(flipped ? 1 : 0)};
      for (const Direction& d : {problem.y, problem.x}) {
        append(arguments, {as_int(d.image), as_int(d.filter), as_int(d.result()), as_int(d.stride),
                           as_int(d.dilation), as_int(d.pad_before)});
      }
      arguments.emplace_back(Role::b);
      rearrange(runner, "unfold", Type::f64, product.batch * product.k * product.n, arguments,
                {{operands[0].buffer, staging}}, steps.next());
      const std::size_t result = operands[2].offset + static_cast<std::size_t>(first) * m * n;
      Invocation invocation = invocation_of(product, {1, 0},
                                            {{{operands[1].buffer, operands[1].offset, k, 0},
                                              {staging, 0, n, k * n},
                                              {operands[2].buffer, result, n, m * n}}},
                                            steps.next(first + at_once >= problem.n));
      runner.run(invocation);
    }
  });
}

}  // namespace

void convgemm(const Target& target, const Layer& layer, const Operands& operands) {
  const auto runner = runner_for(target);
  if (layer.images == 0) throw Refusal(StatusCode::invalid_batch_count);
  if (layer.channels == 0 || layer.filters == 0) throw Refusal(StatusCode::invalid_dimension);
  const Conv problem{.n = narrowed(layer.images),
                     .c = narrowed(layer.channels),
                     .k = narrowed(layer.filters),
                     .y = direction_of(layer.y),
                     .x = direction_of(layer.x),
                     .type = target.type == Type::f64 ? Type::f32 : target.type};
  validate(problem);
  // CLBlast does not check the images, and would read past their buffer.
  for (const Role role : {Role::b, Role::c, Role::a}) {
    const Operand& operand = operands.at(static_cast<std::size_t>(role));
    require_room(role, operand.buffer, target.type,
                 static_cast<double>(operand.offset) + tensor(problem, role).elements());
  }
  require_apart(problem, target.type, operands);
  const Ordering whole{.done = target.event, .queue_is_out_of_order = runner->out_of_order()};
  const bool flipped =
      layer.mode == clblast::KernelMode::convolution && problem.y.filter * problem.x.filter > 1;
  if (target.type == Type::f64) {
    multiply_unfolded(*runner, problem, flipped, operands, whole);
  } else if (flipped) {
    convolve_flipped(*runner, problem, operands, whole);
  } else {
    convolve(*runner, problem, operands, whole);
  }
}

}  // namespace clsweep::drop_in
