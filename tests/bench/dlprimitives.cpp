#include <dlprim/core/conv.hpp>

#include "tests/bench/operands.hpp"

namespace clsweep::bench {
namespace {

// One way for its own choice of algorithm, and one for plain GEMM if that choice is Winograd.
Ways prepare(cl_command_queue queue, const Conv& p, const Reference& reference) {
  if (p.type != Type::f32 || p.layout != ImageLayout::nchw || p.y.pad_before != p.y.pad_after ||
      p.x.pad_before != p.x.pad_after)
    return {};
  dlprim::ExecutionContext execution(cl::CommandQueue(queue, true));
  static dlprim::Context context(execution);
  const auto data = std::make_shared<DeviceOperands>(queue, reference);
  const auto tensor_of = [&](Part part) {
    const Extent sizes = sizes_of(p, part);
    return dlprim::Tensor(cl::Buffer((*data)[role_of(p, part)], true), 0,
                          dlprim::Shape(sizes.outer, sizes.channel, sizes.y, sizes.x));
  };
  dlprim::Tensor x = tensor_of(Part::image);
  dlprim::Tensor w = tensor_of(Part::filter);
  dlprim::Tensor y = tensor_of(Part::result);
  dlprim::Convolution2DConfigBase config;
  config.channels_in = p.c;
  config.channels_out = p.k;
  config.groups = p.groups;
  for (int i = 0; const Direction& direction : {p.y, p.x}) {
    config.kernel[i] = direction.filter;
    config.stride[i] = direction.stride;
    config.dilate[i] = direction.dilation;
    config.pad[i++] = direction.pad_before;
  }
  const dlprim::core::Conv2DSettings settings(config, x.shape(), dlprim::float_data);

  Ways ways;
  const auto add = [&](auto created, auto enqueue) {
    const std::shared_ptr operation = std::move(created);
    dlprim::Tensor room(context, dlprim::Shape(operation->workspace() + 4), dlprim::uint8_data);
    ways.push_back(
        data->with([data, operation, enqueue, room]() mutable { enqueue(*operation, room); }));
    return std::string(operation->algo());
  };
  for (const std::string wanted : {"auto", "gemm"}) {
    using namespace dlprim::core;
    const std::string chosen =
        p.pass == Pass::forward
            ? add(Conv2DForward::create(context, settings, false,
                                        dlprim::StandardActivations::identity, wanted),
                  [=](auto& op, auto& room) mutable {
                    op.enqueue(x, w, nullptr, y, room, 0, execution);
                  })
        : p.pass == Pass::backward_data
            ? add(Conv2DBackwardData::create(context, settings, wanted),
                  [=](auto& op, auto& room) mutable { op.enqueue(x, w, y, room, 0, execution); })
            : add(Conv2DBackwardFilter::create(context, settings, wanted),
                  [=](auto& op, auto& room) mutable { op.enqueue(x, w, y, room, 0, execution); });
    if (chosen != "winograd") break;
  }
  return ways;
}

}  // namespace

Contender dlprimitives_contender(cl_command_queue queue) {
  return {"dlprimitives", "as installed", nullptr,
          [queue](const Conv& problem, const Reference& reference) {
            return prepare(queue, problem, reference);
          }};
}

}  // namespace clsweep::bench
