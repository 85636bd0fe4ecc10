// Well-known networks, layer by layer, with repeated layers still listed one by one.
#pragma once

#include "workloads/workloads.hpp"

namespace clsweep::networks {

Workload mnist(std::int64_t batch);
Workload alexnet(std::int64_t batch);
Workload vgg16(std::int64_t batch);
Workload resnet18(std::int64_t batch);
Workload resnet50(std::int64_t batch);
Workload mobilenet_v2(std::int64_t batch);
Workload efficientnet_b0(std::int64_t batch);
Workload bert_base(std::int64_t batch, std::int64_t tokens);
Workload decode_7b(std::int64_t batch, std::int64_t context);
Workload decode_7b_q4_k(std::int64_t batch);

}  // namespace clsweep::networks
