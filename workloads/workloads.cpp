#include "workloads/workloads.hpp"

#include <fmt/core.h>

#include <cmath>
#include <map>
#include <set>

#include "os/error.hpp"
#include "os/paths.hpp"
#include "os/spelling.hpp"
#include "workloads/input_file.hpp"
#include "workloads/networks.hpp"

namespace clsweep {
namespace {

constexpr std::size_t max_workload_bytes = 256 << 20;

template <Workload (*network)(std::int64_t)>
Workload at_any_length(std::int64_t batch, std::int64_t /*length*/) {
  return network(batch);
}

constexpr auto built_in = std::to_array<BuiltInWorkload>({
    {"gemm", "square, skinny, odd and batched products from benchmarks and transformers", 1,
     nullptr},
    {"conv", "the layers that dlprimitives benchmarks", 64, nullptr},
    {"mnist", "two convolutions and two linear layers on 28x28 digits", 64,
     at_any_length<networks::mnist>},
    {"alexnet", "AlexNet on 224x224 images", 64, at_any_length<networks::alexnet>},
    {"vgg16", "VGG-16 on 224x224 images", 16, at_any_length<networks::vgg16>},
    {"resnet18", "ResNet-18 on 224x224 images", 16, at_any_length<networks::resnet18>},
    {"resnet50", "ResNet-50 on 224x224 images", 16, at_any_length<networks::resnet50>},
    {"mobilenet_v2", "MobileNetV2 on 224x224 images", 16, at_any_length<networks::mobilenet_v2>},
    {"efficientnet_b0", "EfficientNet-B0 on 224x224 images", 16,
     at_any_length<networks::efficientnet_b0>},
    {"bert-base", "BERT-base on sequences of 128 tokens", 8, networks::bert_base, 128},
    {"llm-7b-decode", "one token of a 7B language model in f16, after 2048 others", 1,
     networks::decode_7b, 2048},
    {"llm-7b-decode-q4_k", "that model's weights in q4_k, by any number of tokens up to the batch",
     512, at_any_length<networks::decode_7b_q4_k>},
});

Workload validated(Workload workload, std::string_view sizes) try {
  for (const WorkloadEntry& entry : workload)
    std::visit([](const auto& problem) { validate(problem); }, entry.problem);
  return workload;
} catch (const InputError& error) {
  throw InputError(fmt::format("with {}: {}", sizes, error.what()));
}

Workload layers_of(const BuiltInWorkload& network, std::int64_t batch,
                   const Dimensions& dimensions) {
  std::string sizes = fmt::format("a batch of {}", batch);
  Dimension length{network.default_length, network.default_length};
  if (network.default_length != 0 && dimensions.contains(sequence_length)) {
    length = dimensions.at(sequence_length);
    if (length.least < 1)
      throw InputError(fmt::format("--dim {} must be at least 1", sequence_length));
    sizes += fmt::format(" and a {} of {}", sequence_length, length.most);
  }
  Workload workload = validated(network.layers(batch, length.most), sizes);
  const Workload shortest = network.layers(batch, length.least);
  for (std::size_t i = 0; i < workload.size(); ++i) {
    WorkloadEntry& entry = workload[i];
    entry = WorkloadEntry::of({entry.problem, shortest[i].range().least}, entry.count, entry.name);
  }
  return without_repeats(workload);
}

}  // namespace

std::span<const BuiltInWorkload> built_in_workloads() { return built_in; }

Workload with_batch(Workload workload, std::optional<std::int64_t> batch) {
  if (!batch) return workload;
  for (WorkloadEntry& entry : workload) {
    const auto batched = [&](Problem problem) {
      by_operation(problem, [](Gemm&) {}, [&](Conv& conv) { conv.n = *batch; });
      return problem;
    };
    const Range range = entry.range();
    entry = WorkloadEntry::of({batched(range.largest), sizes_of(batched(range.at(range.least)))},
                              entry.count, std::move(entry.name));
  }
  return validated(std::move(workload), fmt::format("a batch of {}", *batch));
}

Workload with_backward_passes(const Workload& workload) {
  Workload all;
  for (WorkloadEntry entry : workload) {
    entry.problem = without_constant(entry.problem);
    all.push_back(entry);
    std::ranges::move(backward_passes(entry), std::back_inserter(all));
  }
  return all;
}

Workload load_workload(const std::string& name_or_path, std::optional<std::int64_t> batch,
                       const Dimensions& dimensions) {
  const std::string name = lower_case(name_or_path);
  if (const auto* found = std::ranges::find(built_in, name, &BuiltInWorkload::name);
      found != built_in.end()) {
    if (found->layers != nullptr)
      return layers_of(*found, batch.value_or(found->default_batch), dimensions);
    return with_batch(parse_workload(std::string(workload_file(name + ".txt")), name), batch);
  }
  if (std::error_code unreachable; !fs::exists(path_of(name_or_path), unreachable)) {
    std::vector<std::string_view> names(built_in.size());
    std::ranges::transform(built_in, names.begin(), &BuiltInWorkload::name);
    throw InputError(fmt::format(
        "'{}' is neither a file nor a built-in workload; clsweep workloads lists those{}",
        name_or_path, did_you_mean(name, names)));
  }
  return with_batch(
      parse_workload(read_input_file(path_of(name_or_path), max_workload_bytes), name_or_path),
      batch);
}

void warn_on_stderr(const std::string& message) { fmt::print(stderr, "clsweep: {}\n", message); }

Workload without_repeats(const Workload& workload) {
  Workload joined;
  std::map<Range, std::size_t> positions;
  for (const WorkloadEntry& entry : workload) {
    const auto [position, is_new] = positions.emplace(entry.range(), joined.size());
    if (is_new) {
      joined.push_back(entry);
    } else {
      joined[position->second].count += entry.count;
    }
  }
  return joined;
}

Workload with_ranges_sampled(const Workload& workload) {
  Workload sampled;
  for (const WorkloadEntry& entry : workload) {
    const Range range = entry.range();
    const auto landmarks = landmarks_of(range.box());
    std::set sizes(landmarks.begin(), landmarks.end());
    for (std::size_t i = 1; i < landmarks.size(); ++i) {
      Sizes between{};
      std::ranges::transform(
          landmarks[i - 1], landmarks[i], between.begin(), [](auto low, auto high) {
            const double middle = std::sqrt(static_cast<double>(low) * static_cast<double>(high));
            return std::min(static_cast<std::int64_t>(middle) | 1, high);
          });
      sizes.insert(between);
    }
    for (const Sizes& one : sizes)
      sampled.push_back({range.at(one), ceil_div(entry.count, std::ssize(sizes)), entry.name});
  }
  return sampled;
}

Workload starter_workload(const Device& device) {
  const std::int64_t large = device.shares_host() ? 1024 : 4096;
  Workload workload{{Gemm{.m = large, .n = large, .k = large}},
                    {Gemm{.m = large / 4, .n = large / 4, .k = large / 4}},
                    {Gemm{.m = 64, .n = large, .k = large, .b_transposed = true}},
                    {Gemm{.m = 1, .n = large, .k = large, .b_transposed = true}}};
  return workload;
}

}  // namespace clsweep
