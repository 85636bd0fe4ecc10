#include "workloads/networks.hpp"

namespace clsweep::networks {
namespace {

Gemm linear(std::int64_t rows, std::int64_t from, std::int64_t to,
            Activation activation = Activation::none) {
  return {.m = rows,
          .n = to,
          .k = from,
          .b_transposed = true,
          .bias = Bias::per_column,
          .activation = activation,
          .constant = Constant::b};
}

// Follows square images through a network.
struct Net {
  std::int64_t batch;
  std::int64_t channels;
  std::int64_t side;
  bool fuses_relu = false;  // with a bias, in networks that have no batch normalisation
  Workload layers;

  // By default it pads so that only the stride shrinks the image.
  Net& conv(std::int64_t outputs, std::int64_t filter, std::int64_t stride = 1,
            std::int64_t groups = 1, std::optional<std::int64_t> pad = std::nullopt) {
    const Direction direction{
        side, filter, stride, 1, pad.value_or(filter / 2), pad.value_or(filter / 2)};
    add(Conv{.n = batch,
             .c = channels,
             .k = outputs,
             .y = direction,
             .x = direction,
             .groups = groups,
             .bias = fuses_relu,
             .activation = fuses_relu ? Activation::relu : Activation::none,
             .constant_filter = true});
    channels = outputs;
    side = direction.result();
    return *this;
  }

  Net& pool(std::int64_t window) {
    side = (side - window) / 2 + 1;
    return *this;
  }

  Workload classifier(std::int64_t features, std::initializer_list<std::int64_t> widths) {
    for (const std::int64_t& width : widths) {
      add(linear(batch, features, width,
                 &width + 1 == widths.end() ? Activation::none : Activation::relu));
      features = width;
    }
    return layers;
  }

  void add(const Problem& problem) {
    layers.push_back({problem, 1, "layer" + std::to_string(layers.size() + 1)});
  }
};

Workload resnet(std::int64_t batch, std::array<int, 4> blocks, bool bottleneck) {
  Net net{batch, 3, 224};
  net.conv(64, 7, 2).pool(2);
  for (std::int64_t width = 64; const int count : blocks) {
    for (int block = 0; block < count; ++block) {
      const std::int64_t stride = block == 0 && width > 64 ? 2 : 1;
      const std::int64_t outputs = bottleneck ? 4 * width : width;
      if (net.channels != outputs)
        net.add(Net{batch, net.channels, net.side}.conv(outputs, 1, stride).layers.front().problem);
      if (bottleneck) {
        net.conv(width, 1).conv(width, 3, stride).conv(outputs, 1);
      } else {
        net.conv(width, 3, stride).conv(width, 3);
      }
    }
    width *= 2;
  }
  return net.classifier(net.channels, {1000});
}

struct Stage {
  std::int64_t expansion, outputs, blocks, stride, filter;
};

Workload inverted_residuals(std::int64_t batch, std::initializer_list<Stage> stages,
                            bool squeezes) {
  Net net{batch, 3, 224};
  net.conv(32, 3, 2);
  for (const auto& [expansion, outputs, blocks, stride, filter] : stages) {
    for (int block = 0; block < blocks; ++block) {
      const std::int64_t squeezed = net.channels / 4;
      const std::int64_t wide = net.channels * expansion;
      if (expansion > 1) net.conv(wide, 1);
      net.conv(wide, filter, block == 0 ? stride : 1, wide);
      if (squeezes) {
        net.add(linear(batch, wide, squeezed));
        net.add(linear(batch, squeezed, wide, Activation::sigmoid));
      }
      net.conv(outputs, 1);
    }
  }
  return net.conv(1280, 1).classifier(1280, {1000});
}

}  // namespace

Workload mnist(std::int64_t batch) {
  Net net{batch, 1, 28, true};
  net.conv(32, 3, 1, 1, 0).conv(64, 3, 1, 1, 0).pool(2);
  return net.classifier(net.channels * net.side * net.side, {128, 10});
}

Workload alexnet(std::int64_t batch) {
  Net net{batch, 3, 224, true};
  net.conv(64, 11, 4, 1, 2)
      .pool(3)
      .conv(192, 5)
      .pool(3)
      .conv(384, 3)
      .conv(256, 3)
      .conv(256, 3)
      .pool(3);
  return net.classifier(net.channels * net.side * net.side, {4096, 4096, 1000});
}

Workload vgg16(std::int64_t batch) {
  Net net{batch, 3, 224, true};
  for (const auto& [width, count] : {std::pair{64, 2}, {128, 2}, {256, 3}, {512, 3}, {512, 3}}) {
    for (int i = 0; i < count; ++i) net.conv(width, 3);
    net.pool(2);
  }
  return net.classifier(net.channels * net.side * net.side, {4096, 4096, 1000});
}

Workload resnet18(std::int64_t batch) { return resnet(batch, {2, 2, 2, 2}, false); }
Workload resnet50(std::int64_t batch) { return resnet(batch, {3, 4, 6, 3}, true); }

Workload mobilenet_v2(std::int64_t batch) {
  return inverted_residuals(batch,
                            {{1, 16, 1, 1, 3},
                             {6, 24, 2, 2, 3},
                             {6, 32, 3, 2, 3},
                             {6, 64, 4, 2, 3},
                             {6, 96, 3, 1, 3},
                             {6, 160, 3, 2, 3},
                             {6, 320, 1, 1, 3}},
                            false);
}

Workload efficientnet_b0(std::int64_t batch) {
  return inverted_residuals(batch,
                            {{1, 16, 1, 1, 3},
                             {6, 24, 2, 2, 3},
                             {6, 40, 2, 2, 5},
                             {6, 80, 3, 2, 3},
                             {6, 112, 3, 1, 5},
                             {6, 192, 4, 2, 5},
                             {6, 320, 1, 1, 3}},
                            true);
}

Workload bert_base(std::int64_t batch, std::int64_t tokens) {
  constexpr std::int64_t width = 768;
  constexpr std::int64_t heads = 12;
  constexpr std::int64_t layers = 12;
  const std::int64_t rows = batch * tokens;
  return {{linear(rows, width, width), 4 * layers, "projections"},
          {Gemm{.m = tokens,
                .n = tokens,
                .k = width / heads,
                .batch = batch * heads,
                .b_transposed = true},
           layers, "scores"},
          {Gemm{.m = tokens, .n = width / heads, .k = tokens, .batch = batch * heads}, layers,
           "context"},
          {linear(rows, width, 4 * width, Activation::gelu), layers, "up"},
          {linear(rows, 4 * width, width), layers, "down"}};
}

Workload decode_7b(std::int64_t batch, std::int64_t context) {
  constexpr std::int64_t width = 4096;
  constexpr std::int64_t hidden = 11008;
  constexpr std::int64_t heads = 32;
  constexpr std::int64_t layers = 32;
  const auto weighted = [&](std::int64_t n, std::int64_t k) {
    return Gemm{.m = batch,
                .n = n,
                .k = k,
                .type = Type::f16,
                .b_transposed = true,
                .constant = Constant::b};
  };
  const auto attention = [&](std::int64_t n, std::int64_t k, bool transposed) {
    return Gemm{
        .n = n, .k = k, .batch = batch * heads, .type = Type::f16, .b_transposed = transposed};
  };
  return {{weighted(width, width), 4 * layers, "projections"},
          {attention(context, width / heads, true), layers, "scores"},
          {attention(width / heads, context, false), layers, "context"},
          {weighted(hidden, width), 2 * layers, "gate-and-up"},
          {weighted(width, hidden), layers, "down"},
          {weighted(32000, width), 1, "logits"}};
}

Workload decode_7b_q4_k(std::int64_t batch) {
  Workload workload;
  for (WorkloadEntry& entry : decode_7b(batch, 1)) {
    if (!constant_of(entry.problem)) continue;
    by_operation(
        entry.problem, [](Gemm& product) { product.weights = Weights::q4_k; }, [](Conv&) {});
    Sizes least = sizes_of(entry.problem);
    least.front() = 1;
    workload.push_back(
        WorkloadEntry::of({entry.problem, least}, entry.count, std::move(entry.name)));
  }
  return workload;
}

}  // namespace clsweep::networks
