#include "kernels/conv/implicit/arrangement.hpp"

namespace clsweep::conv {
namespace {

// A part's channels of one group come to lie side by side, filled up to `padded`.
void put_channels_last(const Conv& p, Part part, std::int64_t padded, Arrangement& arrangement) {
  const auto [outer, all_channels, height, width] = sizes_of(p, part);
  const std::int64_t groups = part == Part::filter ? 1 : p.groups, channels = all_channels / groups;
  const std::int64_t pixels = height * width, line = groups * padded;
  arrangement.storage[part] = {{pixels * line, 1, width * line, line},
                               part == Part::filter ? p.k / p.groups * pixels * line : padded,
                               outer * pixels * line};
  if (p.layout == ImageLayout::nchw && pixels > 1) {
    arrangement.copies[part] = {outer * groups, groups, pixels, channels, padded, true};
  } else if (padded != channels) {
    arrangement.copies[part] = {1, 1, outer * pixels * groups, channels, padded, false};
  }
}

// The filter's output channels come to lie side by side, and all else keeps its order.
void put_outputs_last(const Conv& p, std::int64_t padded, Arrangement& arrangement) {
  const Extent given = strides_of(p, Part::filter);
  arrangement.storage[Part::filter] = {
      {1, given.channel * padded, given.y * padded, given.x * padded},
      given.outer * padded,
      p.groups * given.outer * padded};
  arrangement.copies[Part::filter] = {p.groups, 1, given.outer, p.k / p.groups, padded, true};
}

}  // namespace

Arrangement as_given(const Conv& problem) {
  Arrangement given{.inputs = problem.c / problem.groups,
                    .outputs = problem.k / problem.groups,
                    .channels_last = problem.layout == ImageLayout::nhwc};
  for (const auto& [part, group] : {std::pair{Part::image, Extent{.channel = given.inputs}},
                                    {Part::filter, {.outer = given.outputs}},
                                    {Part::result, {.channel = given.outputs}}}) {
    const Extent strides = strides_of(problem, part);
    given.storage[part] = {strides, offset_of(group, strides),
                           sizes_of(problem, part).outer * strides.outer};
  }
  return given;
}

Arrangement in_runs(const Conv& problem, std::int64_t run, bool filter_along_k) {
  Arrangement runs = as_given(problem);
  const bool is_whole = runs.channels_last && runs.inputs % run == 0 && runs.outputs % run == 0;
  runs.channels_last = true;
  if (problem.pass != Pass::backward_data) {
    runs.inputs = round_up(runs.inputs, run);
    put_channels_last(problem, Part::image, runs.inputs, runs);
  }
  if (problem.pass == Pass::forward) {
    put_channels_last(problem, Part::filter, runs.inputs, runs);
    return runs;
  }
  runs.outputs = round_up(runs.outputs, run);
  put_channels_last(problem, Part::result, runs.outputs, runs);
  if (problem.pass == Pass::backward_data && (filter_along_k || !is_whole))
    put_outputs_last(problem, runs.outputs, runs);
  return runs;
}

Launch regrouping(const std::vector<PlannedCopy>& copies, Type type, const Call& call,
                  const Device& device) {
  const std::int64_t group_size = helper_group_size(device), chunk = 16 / size_of(type);
  Launch launch{
      .program = {type_definitions(type, type) + program_from({"conv/implicit/regroup.cl"})},
      .kernel = "regroup",
      .groups = 0,
      .group_size = group_size,
      .arguments = {Role::scratch}};
  // With one copy, the second's arguments only fill their places.
  for (const PlannedCopy* copy : {&copies.front(), &copies.back()}) {
    const Regrouping& how = copy->how;
    const bool by_quads = how.turns && how.pixels % 4 == 0 && call.buffers_aligned &&
                          call[copy->from].offset % 4 == 0;
    const std::int64_t span = by_quads ? 4 : 1, chunks = how.padded / chunk;
    const std::int64_t together = how.turns ? std::min<std::int64_t>(chunks, 4) : chunks;
    const std::int64_t items = how.matrices * how.pixels / span * round_up(chunks, together);
    append(launch.arguments, pointer_to(copy->from));
    append(launch.arguments,
           {copy->to,
            Quad{as_int(how.matrices), as_int(how.interleaved), as_int(how.pixels),
                 as_int(how.channels)},
            Quad{as_int(launch.groups), as_int(how.turns ? span : 0), as_int(together)}});
    if (launch.groups == 0 || copies.size() > 1) launch.groups += ceil_div(items, group_size);
  }
  return launch;
}

}  // namespace clsweep::conv
