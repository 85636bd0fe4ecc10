#include "tuner/own/vocabulary.hpp"

namespace clsweep::own {
namespace {

constexpr std::array<std::string_view, 2> off_or_on{"0", "1"};
constexpr std::array<std::string_view, 2> integer_outputs{"i32", "i8"};

std::int64_t position(auto value) { return static_cast<std::int64_t>(value); }

Values values_of(const Gemm& p) {
  return {{"m", p.m},
          {"n", p.n},
          {"k", p.k},
          {"batch", p.batch},
          {"type", position(p.type)},
          {"out", position(p.i8_output)},
          {"layout", position(p.layout)},
          {"ta", position(p.a_transposed)},
          {"tb", position(p.b_transposed)},
          {"bias", position(p.bias)},
          {"act", position(p.activation)}};
}

Values values_of(const Conv& p) {
  return {{"n", p.n},
          {"c", p.c},
          {"h", p.y.image},
          {"w", p.x.image},
          {"k", p.k},
          {"r", p.y.filter},
          {"s", p.x.filter},
          {"out_h", p.y.result()},
          {"out_w", p.x.result()},
          {"stride_h", p.y.stride},
          {"stride_w", p.x.stride},
          {"dilation_h", p.y.dilation},
          {"dilation_w", p.x.dilation},
          {"pad_top", p.y.pad_before},
          {"pad_left", p.x.pad_before},
          {"pad_bottom", p.y.pad_after},
          {"pad_right", p.x.pad_after},
          {"groups", p.groups},
          {"type", position(p.type)},
          {"layout", position(p.layout)},
          {"pass", position(p.pass)},
          {"bias", position(p.bias)},
          {"act", position(p.activation)}};
}

}  // namespace

std::map<std::string, std::span<const std::string_view>> choices_of(const Problem& problem) {
  if (std::holds_alternative<Gemm>(problem)) {
    return {{"type", std::span(type_names.all).first(position(Type::i32))},
            {"out", integer_outputs},
            {"layout", layout_names.all},
            {"ta", off_or_on},
            {"tb", off_or_on},
            {"bias", bias_names.all},
            {"act", activation_names.all}};
  }
  return {{"type", std::span(type_names.all).first(position(Type::tf32))},
          {"layout", image_layout_names.all},
          {"pass", pass_names.all},
          {"bias", off_or_on},
          {"act", activation_names.all}};
}

Values problem_values(const Problem& problem) {
  return std::visit([](const auto& operation) { return values_of(operation); }, problem);
}

Values device_values(const Device& device) {
  return {{"max_group_size", device.max_group_size},
          {"local_memory_bytes", device.local_memory_bytes},
          {"compute_units", device.compute_units},
          {"vector_bytes", device.vector_bytes}};
}

std::map<std::string, Role> buffers_of(const Problem& problem) {
  const auto* conv = std::get_if<Conv>(&problem);
  if (conv == nullptr)
    return {{"a", Role::a}, {"b", Role::b}, {"c", Role::c}, {"bias", Role::bias}};
  return {{"input", role_of(*conv, Part::image)},
          {"filter", role_of(*conv, Part::filter)},
          {"output", role_of(*conv, Part::result)},
          {"bias", Role::bias}};
}

Values call_values(const Problem& problem, const Call& call) {
  Values values;
  for (const auto& [name, role] : buffers_of(problem)) {
    values["offset_" + name] = call[role].offset;
    if (role == Role::bias || std::holds_alternative<Conv>(problem)) continue;
    values["ld" + name] = call[role].ld;
    values["stride_" + name] = call[role].stride;
  }
  return values;
}

std::vector<Unusual> unusual_in(const Problem& problem) {
  const Values usual = std::visit(
      []<typename Operation>(const Operation&) { return values_of(Operation()); }, problem);
  const Values given = problem_values(problem);
  const std::vector<Unusual> all{{"a batch", {"batch"}},
                                 {"groups", {"groups"}},
                                 {"a stride", {"stride_h", "stride_w"}},
                                 {"a dilation", {"dilation_h", "dilation_w"}},
                                 {"padding", {"pad_top", "pad_left", "pad_bottom", "pad_right"}}};
  std::vector<Unusual> found;
  std::ranges::copy_if(all, std::back_inserter(found), [&](const Unusual& candidate) {
    return std::ranges::any_of(candidate.names, [&](const std::string& name) {
      return given.contains(name) && given.at(name) != usual.at(name);
    });
  });
  return found;
}

std::vector<Unusual> unusual_in(const Problem& problem, const Call& call) {
  const Call dense = dense_call(problem);
  std::vector<Unusual> found;
  for (const auto& [name, role] : buffers_of(problem)) {
    const Tensor shape = tensor(problem, role);
    if (shape.count == 0) continue;
    if (call[role].offset != 0) found.push_back({"an offset", {"offset_" + name}});
    if (shape.lines > 1 && call[role].ld != dense[role].ld)
      found.push_back({"a leading dimension", {"ld" + name}});
    if (shape.count > 1 && call[role].stride != dense[role].stride)
      found.push_back({"a batch stride", {"stride_" + name}});
  }
  return found;
}

}  // namespace clsweep::own
