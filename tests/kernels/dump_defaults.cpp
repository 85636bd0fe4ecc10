// Writes the programs of every family's default on invented devices, for scripts/check-families.
// It prints a line for each: its file's stem, the family and the PTX level.
#include <fmt/core.h>

#include <fstream>
#include <set>

#include "kernels/fingerprint.hpp"
#include "kernels/notation.hpp"

int main(int argc, char** argv) try {
  using namespace clsweep;
  if (argc != 2) throw std::runtime_error("usage: dump-defaults FOLDER");
  std::vector<std::string> problems{
      "conv n=8 c=64 h=28 w=28 k=64 r=3 s=3 pad=1 type=f16 layout=nhwc pass=all",
      "conv n=8 c=64 h=28 w=28 k=128 r=1 s=1 type=bf16 layout=nhwc",
      "conv n=8 c=3 h=28 w=28 k=64 r=3 s=3 type=tf32",
      "conv n=8 c=64 h=28 w=28 k=64 r=3 s=3 groups=16 type=f16 layout=nhwc",
      "conv n=8 c=32 h=28 w=28 k=32 r=3 s=3 groups=32",
      "gemm m=4 n=1024 k=1024 tb=1"};
  for (const std::string_view type : input_type_names.all)
    problems.push_back(fmt::format("gemm m=2048 n=2048 k=2048 type={}", type));
  for (const char* rest :
       {"m=1 type=f16 btype=q4_0", "m=16 type=bf16 btype=q4_k", "m=32 type=bf16 btype=q8_0",
        "m=64 type=f16 btype=q6_k", "m=8 type=bf16 btype=q5_0"})
    problems.push_back(fmt::format("gemm n=4096 k=4096 tb=1 const=b {}", rest));
  std::set<std::string> programs;
  std::set<std::string> covered;
  std::vector<Device> devices = sample_devices();
  devices.push_back(devices.front());
  devices.back().ptx_level = 75;  // Turing
  for (const Device& device : devices) {
    for (const std::string& text : problems) {
      for (const WorkloadEntry& entry : parse_entries(text)) {
        for (const auto& [family, offer] : offers_for(built_in_families(), entry.problem, device)) {
          // Conformance runs the portable ones, so once is enough for them.
          if (!covered.insert(family->name()).second && family->portable()) continue;
          Call call = dense_call(entry.problem);
          if (const auto before =
                  family->preparation(entry.problem, call, device, offer.default_config))
            call = before->call;
          const Plan plan = family->plan(entry.problem, call, device, offer.default_config);
          for (const Launch& launch : plan.launches) {
            const std::string file = fmt::format("{}/{}.cl", argv[1], launch.program.key());
            if (!programs.insert(file).second) continue;
            std::ofstream(file) << launch.program.text;
            fmt::print("{} {} {}\n", launch.program.key(), family->name(), device.ptx_level);
          }
        }
      }
    }
  }
  if (covered.size() != built_in_families().size())
    throw std::runtime_error("a family takes none of the problems");
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
