#include "tuner/own/vocabulary.hpp"

#include "kernels/notation.hpp"

namespace clsweep::own {

std::map<std::string, std::span<const std::string_view>> choices_of(const Problem& problem) {
  std::map<std::string, std::span<const std::string_view>> choices;
  for (const Key& key : keys_of(problem)) {
    if (!key.words.empty()) choices.emplace(key.name, key.words);
  }
  return choices;
}

Values problem_values(const Problem& problem) { return numbers_of(problem); }

Values device_values(const Device& device) {
  return {{"max_group_size", device.max_group_size},
          {"local_memory_bytes", device.local_memory_bytes},
          {"compute_units", device.compute_units},
          {"vector_bytes", device.vector_bytes}};
}

std::map<std::string, Role> buffers_of(const Problem& problem) {
  std::map<std::string, Role> buffers;
  for (const Role role : tensor_roles) buffers.emplace(tensor(problem, role).declared.key, role);
  return buffers;
}

Values call_values(const Problem& problem, const Call& call) {
  Values values;
  for (const auto& [name, role] : buffers_of(problem)) {
    values["offset_" + name] = call[role].offset;
    if (!tensor(problem, role).declared.strided) continue;
    values["ld" + name] = call[role].ld;
    values["stride_" + name] = call[role].stride;
  }
  return values;
}

std::vector<Unusual> unusual_in(const Problem& problem) {
  const Values given = problem_values(problem);
  std::vector<Unusual> found;
  for (const Key& key : keys_of(problem)) {
    const std::vector<std::string> names(key.numbers.begin(), key.numbers.begin() + key.count());
    const auto is_unusual = [&](const std::string& name) { return given.at(name) != key.least; };
    if (!key.meaning.empty() && std::ranges::any_of(names, is_unusual))
      found.push_back({std::string(key.meaning), names});
  }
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
