#include <fmt/core.h>

#include <oneapi/dnnl/dnnl.hpp>

#include "tests/bench/operands.hpp"

namespace clsweep::bench {
namespace {

Ways way_of(const std::shared_ptr<HostOperands>& data, const dnnl::primitive& primitive,
            const dnnl::memory& source, const dnnl::memory& weights,
            const dnnl::memory& destination) {
  const std::unordered_map<int, dnnl::memory> arguments{
      {DNNL_ARG_SRC, source}, {DNNL_ARG_WEIGHTS, weights}, {DNNL_ARG_DST, destination}};
  return {data->with(
      [data, primitive, arguments, stream = dnnl::stream(source.get_engine())]() mutable {
        primitive.execute(stream, arguments);
        stream.wait();
      })};
}

Ways prepare_gemm(const Gemm& given, const Reference& reference) {
  if (given.type != Type::f32) return {};
  const RowMajor view(given);
  const Gemm& p = view.problem;
  const auto data = std::make_shared<HostOperands>(reference);
  const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
  const auto matrix = [&](Role role, std::int64_t rows, std::int64_t columns, bool transposed) {
    using Tag = dnnl::memory::format_tag;
    const auto f32 = dnnl::memory::data_type::f32;
    return dnnl::memory(
        p.batch == 1
            ? dnnl::memory::desc({rows, columns}, f32, transposed ? Tag::ba : Tag::ab)
            : dnnl::memory::desc({p.batch, rows, columns}, f32, transposed ? Tag::acb : Tag::abc),
        engine, (*data)[role]);
  };
  const auto a = matrix(view.a, p.m, p.k, p.a_transposed);
  const auto b = matrix(view.b, p.k, p.n, p.b_transposed);
  const auto c = matrix(Role::c, p.m, p.n, false);
  const dnnl::matmul matmul(
      dnnl::matmul::primitive_desc(engine, a.get_desc(), b.get_desc(), c.get_desc()));
  return way_of(data, matmul, a, b, c);
}

Ways prepare_conv(const Conv& p, const Reference& reference) {
  if (p.type != Type::f32 || p.pass != Pass::forward) return {};
  const auto data = std::make_shared<HostOperands>(reference);
  const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
  const auto memory_of = [&](Part part) {
    const Extent sizes = sizes_of(p, part);
    const Extent steps = strides_of(p, part);
    dnnl::memory::desc desc({sizes.outer, sizes.channel, sizes.y, sizes.x},
                            dnnl::memory::data_type::f32,
                            {steps.outer, steps.channel, steps.y, steps.x});
    if (part == Part::filter && p.groups > 1)
      desc = desc.reshape({p.groups, p.k / p.groups, sizes.channel, sizes.y, sizes.x});
    return dnnl::memory(desc, engine, (*data)[role_of(p, part)]);
  };
  const auto x = memory_of(Part::image);
  const auto w = memory_of(Part::filter);
  const auto y = memory_of(Part::result);
  // For the filter as it lies, oneDNN may have only its reference code. So it picks the filter's
  // layout, and the copy into that counts, as our own packing does.
  const dnnl::memory::desc any_layout(w.get_desc().get_dims(), dnnl::memory::data_type::f32,
                                      dnnl::memory::format_tag::any);
  const dnnl::convolution_forward::primitive_desc chosen(
      engine, dnnl::prop_kind::forward_inference, dnnl::algorithm::convolution_auto, x.get_desc(),
      any_layout, y.get_desc(), {p.y.stride, p.x.stride}, {p.y.dilation - 1, p.x.dilation - 1},
      {p.y.pad_before, p.x.pad_before}, {p.y.pad_after, p.x.pad_after});
  if (chosen.weights_desc() == w.get_desc())
    return way_of(data, dnnl::convolution_forward(chosen), x, w, y);
  const dnnl::memory copy(chosen.weights_desc(), engine);
  Ways ways = way_of(data, dnnl::convolution_forward(chosen), x, copy, y);
  ways.front().call = [convolve = ways.front().call, reorder = dnnl::reorder(w, copy), w, copy,
                       stream = dnnl::stream(engine)]() mutable {
    reorder.dnnl::primitive::execute(stream, {{DNNL_ARG_FROM, w}, {DNNL_ARG_TO, copy}});
    stream.wait();
    convolve();
  };
  return ways;
}

}  // namespace

Contender onednn_contender() {
  const auto* version = dnnl::version();
  return {"oneDNN", fmt::format("{}.{}.{}", version->major, version->minor, version->patch),
          prepare_gemm, prepare_conv};
}

}  // namespace clsweep::bench
