#include "runtime/ggml/report.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace clsweep::ggml {
namespace {

// The same for every layer: "blk.7.attn_q.weight" is attn_q, and a result "kq-7" is kq.
std::string role_of(const Job& job) {
  std::string_view name = job.plan ? job.product.b->name : job.product.c->name;
  name = name.substr(0, name.find(job.plan ? ".weight" : "-"));
  name = name.substr(name.rfind('.') + 1);
  return std::string(name.empty() || name.starts_with("node_") ? "unnamed" : name);
}

// It leaves out the first calls, which prepare weights and build programs.
float median_of(std::vector<float> values) {
  std::ranges::sort(values);
  return values[(values.size() - 1) / 2];
}

}  // namespace

void Report::add(std::span<const Job> jobs, Clock::time_point start,
                 const Conversions& conversions) {
  const auto end = Clock::now();
  std::string names;
  for (const Job& job : jobs) names += (names.empty() ? "" : "+") + role_of(job);
  Line& line = lines_[{jobs.front().product.rows(), names}];
  for (const Job& job : jobs) line.flops += job.product.flops();
  const std::array parts{start - last_end_, conversions.in,
                         end - start - conversions.in - conversions.out, conversions.out};
  for (std::size_t i = 0; i < parts.size(); ++i)
    line.times[i].push_back(std::chrono::duration<float, std::micro>(parts[i]).count());
  last_end_ = Clock::now();
}

void Report::print() const {
  if (lines_.empty()) return;
  tell_user(fmt::format("{:<24} {:>6} {:>6} {:>10} {:>8} {:>8} {:>8} {:>8}", "products", "rows",
                        "calls", "GFLOP", "before", "in", "device", "out"));
  for (const auto& [key, line] : lines_) {
    std::string text = fmt::format("{:<24} {:>6} {:>6} {:>10.3f}", key.second, key.first,
                                   line.times.front().size(), line.flops / 1e9);
    for (const auto& times : line.times) text += fmt::format(" {:>8.0f}", median_of(times));
    tell_user(text);
  }
}

}  // namespace clsweep::ggml
