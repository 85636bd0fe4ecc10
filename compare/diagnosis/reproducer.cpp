#include "compare/diagnosis/reproducer.hpp"

#include <fmt/format.h>

#include "checking/blocks.hpp"
#include "kernels/launches.hpp"
#include "reports/escaping.hpp"

namespace clsweep {

// The text of a file under tuner/.
std::string_view diagnosis_file(std::string_view path);

namespace {

// Steps, in elements, along the batch, the rows and the columns of the product's operand.
std::string steps_of(const Gemm& problem, const Placement& place, bool transposed) {
  const bool by_columns = transposed != (problem.layout == Layout::column);
  return fmt::format("{{{}, {}, {}}}", place.stride, by_columns ? 1 : place.ld,
                     by_columns ? place.ld : 1);
}

std::string geometry_of(const Gemm& p, const Call& call) {
  return definition("CONVOLUTION", 0) +
         fmt::format(
             "enum {{ BATCH = {}, M = {}, N = {}, K = {}, BIAS_BY_ROW = {:d}, SCALE_BY_ROW = {:d} "
             "}};\n"
             "static const size_t steps[3][3] = {{{}, {}, {}}};\n",
             p.batch, p.m, p.n, p.k, p.bias == Bias::per_row, p.scale == Bias::per_row,
             steps_of(p, call[Role::a], p.a_transposed), steps_of(p, call[Role::b], p.b_transposed),
             steps_of(p, call[Role::c], false));
}

std::string geometry_of(const Conv& p, const Call& /*call*/) {
  std::string text =
      definition("CONVOLUTION", 1) +
      fmt::format("enum {{ N = {}, C = {}, K = {}, GROUPS = {} }};\n", p.n, p.c, p.k, p.groups);
  for (const auto& [name, d] : {std::pair{"down", p.y}, {"across", p.x}}) {
    text += fmt::format("static const struct direction {} = {{{}, {}, {}, {}, {}, {}}};\n", name,
                        d.image, d.filter, d.result(), d.stride, d.dilation, d.pad_before);
  }
  for (const auto& [name, part] :
       {std::pair{"image", Part::image}, {"filter", Part::filter}, {"result", Part::result}}) {
    const Extent step = strides_of(p, part);
    text +=
        fmt::format("static const struct part {} = {{{}, {}, {}, {}, {}}};\n", name,
                    static_cast<int>(role_of(p, part)), step.outer, step.channel, step.y, step.x);
  }
  return text;
}

// Quantised weights are made of these few, so that the program needs no decoder.
std::string blocks_of(Type type) {
  constexpr int count = 5;
  std::vector<int> bytes;
  std::vector<double> values(count * block_of(type).values);
  for (int i = 0; i < count && is_quantised(type); ++i) {
    const auto block = random_block(type, i, true);
    std::ranges::transform(block, std::back_inserter(bytes), std::to_integer<int>);
    decode_block(type, block.data(),
                 std::span(values).subspan(i * block_of(type).values, block_of(type).values));
  }
  bytes.resize(count * size_of(type));
  return fmt::format(
      "enum {{ BLOCKS = {} }};\nstatic const unsigned char block_bytes[] = {{{}}};\nstatic const "
      "float block_values[] = {{{}}};\n",
      count, fmt::join(bytes, ", "), fmt::join(values, ", "));
}

struct ArgumentText {
  const Call& call;
  const Plan& plan;
  std::optional<Role> role_of_copy;  // the launch reads or writes the prepared copy in this role

  std::string operator()(Role role) const {
    return role == role_of_copy ? "BUFFER(prepared_copy)"
                                : fmt::format("BUFFER({})", static_cast<int>(role));
  }
  std::string operator()(OffsetOf offset) const {
    const std::int64_t elements = call[offset.tensor].offset + offset.skipped;
    return plan.has_narrow_offsets ? (*this)(as_int(elements)) : (*this)(elements);
  }
  std::string operator()(LocalMemory memory) const {
    return fmt::format("LOCAL({})", memory.bytes);
  }
  std::string operator()(Counters counters) const {
    return fmt::format("COUNTERS({})", counters.count);
  }
  std::string operator()(ScratchImage image) const {
    const auto& [width, height, element_bytes] = plan.images.at(image.index);
    return fmt::format("IMAGE({}, {}, {}, {})",
                       role_of_copy == Role::scratch ? "buffers[prepared_copy]"
                                                     : fmt::format("images[{}]", image.index),
                       width, height, element_bytes == 4 ? "CL_FLOAT" : "CL_UNSIGNED_INT16");
  }
  std::string operator()(Quad quad) const {
    return fmt::format("QUAD({}, {}, {}, {})", quad[0], quad[1], quad[2], quad[3]);
  }
  std::string operator()(std::int32_t number) const {
    return fmt::format("VALUE(cl_int, {})", number);
  }
  std::string operator()(std::int64_t number) const {
    return fmt::format("VALUE(cl_long, {})", number);
  }
  std::string operator()(Scalar scalar) const {
    return fmt::format(
        "VALUE({}, {})",
        plan.scalar_type == Type::f64   ? "cl_double"
        : plan.scalar_type == Type::i32 ? "cl_int"
                                        : "cl_float",
        std::array{"ALPHA", "BETA", "SLOPE", "0", "1"}.at(static_cast<std::size_t>(scalar)));
  }
};

std::string launch_text(const Launch& launch, const std::string& file,
                        const ArgumentText& argument_text) {
  std::string text = fmt::format("  {{ \\\n    load(\"{}\"); \\\n", file);
  for (const auto& [id, value] : launch.program.specializations)
    text += fmt::format("    SPECIALIZE({}, {}, {}); \\\n", id, value.size(), c_string(value));
  text += fmt::format("    build({}, {}); \\\n", c_string(build_options(launch.program)),
                      c_string(launch.kernel));
  for (const Argument& argument : launch.arguments)
    text += fmt::format("    {}; \\\n", std::visit(argument_text, argument));
  const auto [global, local] = launch.grid();
  return text + fmt::format("    launch({}, (size_t[]){{{}}}, {}); \\\n  }} \\\n", global.size(),
                            fmt::join(global, ", "),
                            local.empty()
                                ? "NULL"
                                : fmt::format("(size_t[]){{{}}}", fmt::join(local, ", ")));
}

}  // namespace

std::map<std::string, std::string> reproducer_files(const Case& subject, const Family& family,
                                                    const Device& device,
                                                    const std::string& complaint) {
  const Problem& problem = subject.problem;
  const Plan plan = subject.plan(family, device);
  const Call as_run = subject.call_as_run(family, device);
  const Conventions conventions = family.conventions();
  const Activation activation =
      std::visit([](const auto& operation) { return operation.activation; }, problem);
  std::string text =
      "/* What reproducer.c runs. */\n" + definition("PLATFORM", c_string(device.platform)) +
      definition("DEVICE", c_string(device.name)) +
      definition("SPIRV", plan.launches.front().program.is_spirv ? 1 : 0) +
      definition("ALPHA", subject.accumulates && conventions.takes_alpha ? 2 : 1) +
      definition("BETA", subject.accumulates && conventions.takes_beta ? "(-1)" : "0") +
      definition("ACTIVATION", static_cast<int>(activation)) +
      definition("SUMS_DIRECTLY", family.sums_directly() ? 1 : 0) +
      definition("BUNDLES_VALUES", plan.bundles_values ? 1 : 0) +
      definition("SCRATCH_BYTES", plan.scratch_bytes) +
      definition("PREPARED_BYTES",
                 as_run.prepared == PreparedAs::image ? 0 : as_run.prepared_bytes) +
      blocks_of(tensor(problem, Role::b).type) + "static struct tensor tensors[] = {\n";
  for (const Role role : tensor_roles) {
    const Tensor shape = tensor(problem, role);
    text += fmt::format(
        "    {{.type = {}, .block_values = {}, .block_bytes = {}, .offset = {}, .size = {}}},\n",
        is_quantised(shape.type) ? "quantised" : type_names[shape.type],
        block_of(shape.type).values, block_of(shape.type).bytes, subject.call[role].offset,
        end_of(shape, subject.call[role]));
  }
  text += "};\n" +
          std::visit([&](const auto& operation) { return geometry_of(operation, subject.call); },
                     problem);

  std::map<std::string, std::string> files;
  text += "#define LAUNCHES \\\n";
  const auto add_launches = [&](const Plan& of, const Call& call,
                                std::optional<Role> role_of_copy) {
    for (const Launch& launch : of.launches) {
      if (launch.program.needs_sm90a)
        throw Declined(
            "this family runs PTX that clsweep has edited, so the driver's authors are not the "
            "ones "
            "to ask");
      const std::string file =
          fmt::format("kernel{}.{}", files.size() + 1, launch.program.is_spirv ? "spv" : "cl");
      files[file] = launch.program.text;
      text += launch_text(launch, file, {call, of, role_of_copy});
    }
  };
  const auto preparation = subject.preparation(family, device);
  if (preparation) add_launches(preparation->plan, subject.call, Role::scratch);
  add_launches(plan, as_run, preparation ? constant_of(problem) : std::nullopt);
  files["case.h"] = text + '\n';
  files["reproducer.c"] = diagnosis_file("diagnosis/reproducer.c");
  files["README.txt"] = fmt::format(
      "Platform: {}\nDevice:   {}\nDriver:   {} ({})\nCase:     {}\nKernel:   {} {}\nSeen:     "
      "{}\n\n"
      "In this folder:\n\n    cc -O2 reproducer.c -lOpenCL -lm -o reproducer && ./reproducer\n\n"
      "It runs the kernels on small integers and checks the result. The exit status is 0 if that "
      "is right,\n"
      "1 if it is wrong, and 2 if a call fails. case.h has the options, the arguments and the "
      "launch sizes.\n"
      "An argument names another platform, by a part of its name.\n",
      device.platform, device.name, device.driver, device.driver_build, to_string(subject),
      subject.family, to_string(subject.config), complaint);
  return files;
}

}  // namespace clsweep
