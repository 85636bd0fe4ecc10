#pragma once

#include "checking/random_cases.hpp"
#include "device/opencl/discovery.hpp"
#include "tests/support/fixtures.hpp"
#include "worker/process/device_session.hpp"

namespace clsweep {

// Runs kernels in this process, on the first device.
class OnDevice {
 public:
  explicit OnDevice(const Families& families = built_in_families())
      : session_(handle_, families, [](Stage, double) {}) {}

  [[nodiscard]] Device device() const { return opencl::describe(handle_); }

  void expect_right(const Case& subject) {
    for (const Inputs inputs : {Inputs::real, Inputs::integer, Inputs::non_finite}) {
      // Winograd's transforms spread an infinity over a whole square.
      if (inputs == Inputs::non_finite && goes_by(subject.family, "winograd")) continue;
      const Report report = session_.serve(
          {.action = Action::check, .subject = subject, .inputs = inputs, .calls = 2});
      EXPECT_TRUE(report.ok()) << to_string(report) << "\n"
                               << to_string(subject) << "\n"
                               << subject.family << " " << to_string(subject.config);
    }
  }

 private:
  cl_device_id handle_ = opencl::all_devices().at(0);
  DeviceSession session_;
};

// Runs the family's default, with some values changed, on a call with offsets, gaps and a beta.
inline void expect_right(const std::string& family, const std::string& text,
                         const Config& changes = {}) {
  OnDevice on;
  const Problem problem = parse_problem(text);
  on.expect_right({problem, padded_call(problem, 3, 1), true, family,
                   winner_for(on.device(), text, family, 1, changes).subject.config});
}

inline void expect_conformance(const std::shared_ptr<const Family>& family, std::uint64_t cases) {
  OnDevice on({family});
  for (std::uint64_t seed = 1; seed <= cases; ++seed)
    on.expect_right(std::get<Case>(conformance_case(*family, on.device(), seed, 80)));
}

}  // namespace clsweep
