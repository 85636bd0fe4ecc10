#include <cudnn.h>

#include "tests/bench/cuda.hpp"

namespace clsweep::bench {
namespace {

constexpr std::size_t workspace_bytes = std::size_t{16} << 30;
constexpr int algorithm_count = 8;

// One way for each of the pass's algorithms that takes the problem.
Ways prepare(const Conv& p, const Reference& reference) {
  if (p.y.pad_before != p.y.pad_after || p.x.pad_before != p.x.pad_after) return {};
  static const auto handle = made(cudnnCreate, cudnnDestroy);
  static const CudaBuffer workspace(workspace_bytes);
  const auto type = p.type == Type::f32   ? CUDNN_DATA_FLOAT
                    : p.type == Type::f16 ? CUDNN_DATA_HALF
                                          : CUDNN_DATA_BFLOAT16;
  const auto format = p.layout == ImageLayout::nchw ? CUDNN_TENSOR_NCHW : CUDNN_TENSOR_NHWC;
  const auto images = [&](Part part) {
    const Extent sizes = sizes_of(p, part);
    auto desc = made(cudnnCreateTensorDescriptor, cudnnDestroyTensorDescriptor);
    check(cudnnSetTensor4dDescriptor(desc.get(), format, type, sizes.outer, sizes.channel, sizes.y,
                                     sizes.x));
    return desc;
  };
  const auto x_desc = images(Part::image);
  const auto y_desc = images(Part::result);
  const auto w_desc = made(cudnnCreateFilterDescriptor, cudnnDestroyFilterDescriptor);
  check(cudnnSetFilter4dDescriptor(w_desc.get(), type, format, p.k, p.c / p.groups, p.y.filter,
                                   p.x.filter));
  const auto conv = made(cudnnCreateConvolutionDescriptor, cudnnDestroyConvolutionDescriptor);
  check(cudnnSetConvolution2dDescriptor(conv.get(), p.y.pad_before, p.x.pad_before, p.y.stride,
                                        p.x.stride, p.y.dilation, p.x.dilation,
                                        CUDNN_CROSS_CORRELATION, CUDNN_DATA_FLOAT));
  check(cudnnSetConvolutionGroupCount(conv.get(), p.groups));
  check(cudnnSetConvolutionMathType(conv.get(),
                                    p.type == Type::f32 ? CUDNN_FMA_MATH : CUDNN_TENSOR_OP_MATH));
  const CudaBuffer a(reference.contents(Role::a));
  const CudaBuffer b(reference.contents(Role::b));
  const CudaBuffer c(reference.contents(Role::c));

  const auto run = [=](int algorithm) {
    const float one = 1;
    const float zero = 0;
    if (p.pass == Pass::forward) {
      return cudnnConvolutionForward(
          handle.get(), &one, x_desc.get(), a.get(), w_desc.get(), b.get(), conv.get(),
          static_cast<cudnnConvolutionFwdAlgo_t>(algorithm), workspace.get(), workspace_bytes,
          &zero, y_desc.get(), c.get());
    }
    if (p.pass == Pass::backward_data) {
      return cudnnConvolutionBackwardData(
          handle.get(), &one, w_desc.get(), b.get(), y_desc.get(), a.get(), conv.get(),
          static_cast<cudnnConvolutionBwdDataAlgo_t>(algorithm), workspace.get(), workspace_bytes,
          &zero, x_desc.get(), c.get());
    }
    return cudnnConvolutionBackwardFilter(
        handle.get(), &one, x_desc.get(), b.get(), y_desc.get(), a.get(), conv.get(),
        static_cast<cudnnConvolutionBwdFilterAlgo_t>(algorithm), workspace.get(), workspace_bytes,
        &zero, w_desc.get(), c.get());
  };
  Ways ways;
  for (int algorithm = 0; algorithm < algorithm_count; ++algorithm) {
    if (run(algorithm) == CUDNN_STATUS_SUCCESS)
      ways.push_back(on_cuda([=] { check(run(algorithm)); }, c));
  }
  return ways;
}

}  // namespace

Contender cudnn_contender() {
  return {"cuDNN", std::to_string(cudnnGetVersion()), nullptr, prepare};
}

}  // namespace clsweep::bench
