#include "kernels/bundle.hpp"

#include <fmt/format.h>

#include <stdexcept>

namespace clsweep {
namespace {

struct ValueType {
  std::string_view name;
  std::uint32_t words = 0;  // 0 for an argument that is no value
};

ValueType value_type_of(const Argument& argument, const Plan& plan) {
  constexpr ValueType narrow{"int", 1}, wide{"long", 2};
  if (std::holds_alternative<std::int32_t>(argument)) return narrow;
  if (std::holds_alternative<std::int64_t>(argument)) return wide;
  if (std::holds_alternative<OffsetOf>(argument)) return plan.has_narrow_offsets ? narrow : wide;
  if (std::holds_alternative<Quad>(argument)) return {"int4", 4};
  if (!std::holds_alternative<Scalar>(argument)) return {};
  if (plan.scalar_type == Type::f64) return {"double", 2};
  return plan.scalar_type == Type::i32 ? narrow : ValueType{"float", 1};
}

std::string value_in_bundle(ValueType type, std::uint32_t first) {
  std::vector<std::string> words(type.words);
  for (std::string& word : words) word = fmt::format("bundle.words[{}]", first++);
  const std::string count = type.words == 1 ? "" : std::to_string(type.words);
  return fmt::format("as_{}((uint{})({}))", type.name, count, fmt::join(words, ", "));
}

// Only the preprocessor can tell a kernel's parameters apart, since most come from macros. Of these
// two, the first keeps those that are no values, and the second makes variables of the rest.
std::string macros_for(const Plan& plan, const Launch& launch) {
  const ArgumentPlaces places = places_of(plan, launch);
  std::vector<std::string> all;
  std::string kept, variables;
  for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
    const std::string& name = all.emplace_back(fmt::format("p{}", i));
    const ValueType type = value_type_of(launch.arguments[i], plan);
    if (type.words == 0) {
      kept += name + ", ";
    } else {
      variables += fmt::format("{} = {}; ", name, value_in_bundle(type, places.of_arguments[i]));
    }
  }
  return fmt::format(
      "#define WITH_BUNDLE({0}) {1}struct Bundle bundle\n"
      "#define FROM_BUNDLE({0}) {2}\n"
      "#define ON_EXPANDED(macro, list) macro list\n"
      "struct Bundle {{ uint words[{3}]; }};\n",
      fmt::join(all, ", "), kept, variables, places.bundle_words);
}

// A file may define its kernel in several ways, of which the preprocessor keeps one.
void rewrite_heads(std::string& text, const std::string& kernel) {
  const std::string call = kernel + '(';
  bool found = false;
  for (auto at = text.find(call); at != std::string::npos; at = text.find(call, at + 1)) {
    const std::string_view before(text.data(), at);
    if (!before.ends_with("void ") && !before.ends_with("void\n")) continue;
    const std::size_t start = at + kernel.size(), body = text.find('{', start);
    const std::string list = text.substr(start, body - start);
    text.replace(
        start, body + 1 - start,
        fmt::format("(ON_EXPANDED(WITH_BUNDLE, {0})) {{ ON_EXPANDED(FROM_BUNDLE, {0})", list));
    found = true;
  }
  if (!found) throw std::logic_error("no kernel is defined as void " + call);
}

}  // namespace

ArgumentPlaces places_of(const Plan& plan, const Launch& launch) {
  ArgumentPlaces places;
  for (const Argument& argument : launch.arguments) {
    const std::uint32_t words = plan.bundles_values ? value_type_of(argument, plan).words : 0;
    places.of_arguments.push_back(words > 0 ? places.bundle_words : places.bundle_index++);
    places.bundle_words += words;
  }
  return places;
}

void bundle_values(Plan& plan) {
  plan.bundles_values = true;
  for (Launch& launch : plan.launches) {
    if (places_of(plan, launch).bundle_words == 0) continue;
    rewrite_heads(launch.program.text, launch.kernel);
    launch.program.text.insert(0, macros_for(plan, launch));
  }
}

}  // namespace clsweep
