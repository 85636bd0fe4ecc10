// Made-up devices and records, for tests that run no kernel.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "db/store.hpp"
#include "kernels/family.hpp"
#include "kernels/notation.hpp"
#include "os/error.hpp"

namespace clsweep {

using testing::HasSubstr;

template <typename Error = InputError>
auto fails_with(const std::string& part) {
  return testing::ThrowsMessage<Error>(HasSubstr(part));
}

inline Device gpu(const std::string& name = "NVIDIA H200", const std::string& driver = "580") {
  return identified({.name = name,
                     .vendor = "NVIDIA",
                     .platform = "NVIDIA CUDA",
                     .driver = driver,
                     .compute_units = 132,
                     .max_group_size = 1024,
                     .local_memory_bytes = 48 << 10,
                     .global_memory_bytes = 64LL << 30,
                     .max_buffer_bytes = 16LL << 30,
                     .ptx_level = 90,
                     .extensions = {"cl_khr_fp64"}});
}

inline Device cpu(std::int64_t vector_bytes = 64) {
  return identified({.name = "cpu" + std::to_string(vector_bytes),
                     .platform = "Portable Computing Language",
                     .type = DeviceType::cpu,
                     .compute_units = 8,
                     .max_group_size = 4096,
                     .local_memory_bytes = 512 << 10,
                     .global_memory_bytes = 64LL << 30,
                     .max_buffer_bytes = 16LL << 30,
                     .vector_bytes = vector_bytes,
                     .extensions = {"cl_khr_fp64"}});
}

inline const Family& family_named(std::string_view name) {
  return *find_family(built_in_families(), name);
}

inline Offer offer_of(std::string_view family, const Problem& problem, const Device& device) {
  return std::get<Offer>(family_named(family).offer(problem, device));
}

// The family's default, with some values changed.
inline Winner winner_for(const Device& device, const std::string& problem,
                         const std::string& family, double time_us, const Config& changes = {}) {
  const Problem parsed = parse_problem(problem);
  Config config = offer_of(family, parsed, device).default_config;
  for (const auto& [name, value] : changes) config.at(name) = value;
  return {{device.target, to_string(parsed), family, family_named(family).hash(), config},
          kind_of(parsed),
          {time_us, 0.01},
          true,
          {"host", 1000}};
}

inline Trial trial_of(const Winner& winner, Outcome outcome = Outcome::ok) {
  return {.subject = winner.subject,
          .outcome = outcome,
          .timing = outcome == Outcome::ok ? std::optional(winner.timing) : std::nullopt,
          .origin = winner.origin};
}

class TemporaryFolder {
 public:
  TemporaryFolder() { fs::create_directories(path_); }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  fs::path operator/(const std::string& name) const { return path_ / name; }

 private:
  fs::path path_ =
      fs::temp_directory_path() / ("clsweep test?#%" + std::to_string(std::random_device()()));
};

}  // namespace clsweep
