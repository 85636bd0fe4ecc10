#include <fmt/core.h>

#include <oneapi/dnnl/dnnl.hpp>

#include "tests/bench/operands.hpp"

namespace clsweep::bench {
namespace {

std::optional<Prepared> prepare(const Problem& given, const Reference& reference) {
  if (given.type != Type::f32) return std::nullopt;
  const RowMajor view(given);
  const Problem& p = view.problem;
  const auto data = std::make_shared<HostOperands>(reference);
  const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
  const auto matrix = [&](Role role, std::int64_t rows, std::int64_t columns, bool transposed) {
    using Tag = dnnl::memory::format_tag;
    const auto f32 = dnnl::memory::data_type::f32;
    return dnnl::memory(p.batch == 1 ? dnnl::memory::desc({rows, columns}, f32, transposed ? Tag::ba : Tag::ab)
                                     : dnnl::memory::desc({p.batch, rows, columns}, f32, transposed ? Tag::acb : Tag::abc),
                        engine, (*data)[role]);
  };
  const auto a = matrix(view.a, p.m, p.k, p.a_transposed);
  const auto b = matrix(view.b, p.k, p.n, p.b_transposed);
  const auto c = matrix(Role::c, p.m, p.n, false);
  const dnnl::matmul matmul(dnnl::matmul::primitive_desc(engine, a.get_desc(), b.get_desc(), c.get_desc()));
  const std::unordered_map<int, dnnl::memory> arguments{{DNNL_ARG_SRC, a}, {DNNL_ARG_WEIGHTS, b}, {DNNL_ARG_DST, c}};
  return data->with([data, matmul, arguments, stream = dnnl::stream(engine)]() mutable {
    matmul.execute(stream, arguments);
    stream.wait();
  });
}

}  // namespace

Contender onednn_contender() {
  const auto* version = dnnl::version();
  return {"oneDNN", fmt::format("{}.{}.{}", version->major, version->minor, version->patch), prepare};
}

}  // namespace clsweep::bench
