#include "tuner/sweep/calibration.hpp"

#include "db/ranking.hpp"

namespace clsweep {

void calibrate(Store& store, const Device& device, Evaluator& evaluator) try {
  if (calibrated(store, device).probed != Probed()) return;
  Device measured = device;
  for (const auto& [probe, member] : {std::pair{Probe::launch, &Probed::launch_us},
                                      {Probe::bandwidth, &Probed::gigabytes_a_second},
                                      {Probe::arithmetic, &Probed::gflops},
                                      {Probe::cache, &Probed::cache_bytes}}) {
    const Report report = evaluator.ask(probe_request(probe));
    if (!report.ok()) return;
    measured.probed.*member = report.reading;
  }
  store.merge(measured);
} catch (const Stopped&) {
  return;  // The sweep meets the same, and says so.
} catch (const WorkerTrouble&) {
  return;
}

}  // namespace clsweep
