#include "kernels/workarounds.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <regex>

#include "device/quirks.hpp"
#include "kernels/bundle.hpp"
#include "kernels/launches.hpp"
#include "kernels/source_text.hpp"
#include "os/text.hpp"

namespace clsweep {
namespace {

constexpr int most_turns = 64;

// What a program starts with on a device that has the quirk.
constexpr auto preambles = std::to_array<std::pair<Quirk, std::string_view>>({
    {Quirk::inlines_by_itself, "#define DRIVER_INLINES\n"},
    {Quirk::schedules_greedily, "#define SCHEDULES_GREEDILY\n"},
    {Quirk::splits_vectors, "#define SPLITS_VECTORS\n"},
    {Quirk::fences_only_atomics, "#define FENCES_ONLY_ATOMICS\n"},
    {Quirk::fixed_groups_are_slow, "#define reqd_work_group_size(x, y, z)\n"},
    {Quirk::fuses_only_if_told, "#pragma clang fp contract(fast)\n"},
});

// Where it has no subgroups of 8, Intel's compiler may choose 32 however much that spills.
bool needs_subgroups_of_16(const Device& device) {
  return device.implementation == "intel" && device.type == DeviceType::gpu &&
         !device.subgroup_sizes.empty() && std::ranges::min(device.subgroup_sizes) == 16;
}

constexpr std::string_view in_subgroups_of_16 =
    "#define reqd_work_group_size(x, y, z) reqd_work_group_size(x, y, z), "
    "intel_reqd_sub_group_size(16)\n";

// Of a block, or of a statement that holds none.
std::size_t end_of_statement(const std::string& text, std::size_t start) {
  for (int depth = 0; start < text.size(); ++start) {
    const char letter = text[start];
    depth += contains("({", {&letter, 1}) ? 1 : contains(")}", {&letter, 1}) ? -1 : 0;
    if (depth == 0 && contains(";}", {&letter, 1})) return start + 1;
  }
  return start;
}

// Defines the macro LOOP_number. Turns past the bound fall away as dead code.
std::string definition_of(int number, const std::smatch& head, const std::string& count,
                          std::string body) {
  std::ranges::replace(body, '\n', ' ');
  const std::string variable = head[2];
  std::string text = fmt::format(
      "\n#define TURN_{0}(its_turn) do {{ const int {1} = its_turn; if ({1} < {2}) {3} }} while "
      "(0);\n#if 0\n",
      number, variable, head.str(3), body);
  std::string turns;
  for (int turn = 0, most = 1; most <= most_turns; most *= 2) {
    for (; turn < most; ++turn) turns += fmt::format(" TURN_{}({})", number, turn);
    text += fmt::format("#elif ({}) <= {}\n#define LOOP_{} {{{} }}\n", count, most, number, turns);
  }
  return text + fmt::format(
                    "#else\n#define LOOP_{0} for (int each_{0} = 0; each_{0} < ({1}); ++each_{0}) "
                    "TURN_{0}(each_{0})\n#endif\n",
                    number, count);
}

// Replaces loops by macros, whose definitions go to `definitions`, or else just before them.
std::string with_macros(const std::string& text, int& loops, std::string* definitions) {
  static const std::regex loop(
      R"(UNROLL(?:_UP_TO\((\w+)\))?\s+for \(int (\w+) = 0; \2 < ([^;]+); \+\+\2\))");
  const auto is_lower_case = [](char letter) { return letter >= 'a' && letter <= 'z'; };
  std::string result;
  std::size_t done = 0;
  for (auto at = text.find("UNROLL"); at != std::string::npos;
       at = text.find("UNROLL", std::max(at + 1, done))) {
    std::smatch head;
    if (!std::regex_search(text.begin() + at, text.end(), head, loop,
                           std::regex_constants::match_continuous))
      continue;
    const std::string count = head.str(head[1].matched ? 1 : 3);
    const std::size_t start = at + head.length(), end = end_of_statement(text, start);
    const std::string body = text.substr(start, end - start);
    const bool has_else =
        text.compare(std::min(text.find_first_not_of(" \n", end), text.size()), 4, "else") == 0;
    if (std::ranges::any_of(count, is_lower_case) || has_else || contains(body, "#") ||
        contains(body, "break"))
      continue;
    result += text.substr(done, at - done);
    std::string& out = definitions == nullptr ? result : *definitions;
    const int number = ++loops;
    const std::string inner = with_macros(body, loops, &out);
    out += definition_of(number, head, count, inner);
    result += fmt::format("LOOP_{}", number);
    done = end;
  }
  return result + text.substr(done);
}

void narrow_offsets(Plan& plan) {
  plan.has_narrow_offsets = true;
  for (Launch& launch : plan.launches) {
    for (Argument& argument : launch.arguments) {
      if (const auto* offset = std::get_if<std::int64_t>(&argument)) argument = as_int(*offset);
    }
  }
}

}  // namespace

std::string unrolled_by_hand(const std::string& source) {
  int loops = 0;
  return with_macros(without_comments(source), loops, nullptr);
}

void adapt(Plan& plan, const Device& device) {
  std::string preamble = device.has_int64 ? "" : "#define NO_INT64\n";
  // Mesa may keep a variable in memory if vload_half() is given its address.
  if (has_quirk(device, Quirk::inlines_by_itself) && device.has("cl_khr_fp16"))
    preamble += "#define CONVERTS_HALVES\n";
  // An int must reach every element of a buffer.
  if (has_quirk(device, Quirk::addresses_crowd_registers) && device.max_buffer_bytes <= 1LL << 31)
    preamble += "#define POINTERS_STAY\n";
  for (const auto& [quirk, text] : preambles) {
    if (has_quirk(device, quirk)) preamble += text;
  }
  for (Launch& launch : plan.launches) {
    std::string& text = launch.program.text;
    if (has_quirk(device, Quirk::never_unrolls)) text = unrolled_by_hand(text);
    if (needs_subgroups_of_16(device) && !contains(text, "intel_reqd_sub_group_size"))
      text.insert(0, in_subgroups_of_16);
    text.insert(0, preamble);
  }
  if (!device.has_int64) narrow_offsets(plan);
  if (has_quirk(device, Quirk::arguments_are_slow)) bundle_values(plan);
}

}  // namespace clsweep
