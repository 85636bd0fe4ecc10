#include "runtime/outside_rehearsal.hpp"

#include "device/opencl/discovery.hpp"
#include "kernels/notation.hpp"
#include "os/clock.hpp"
#include "os/drivers.hpp"
#include "os/system.hpp"
#include "runtime/device_in_context.hpp"
#include "wire/json.hpp"

namespace clsweep {
namespace {

constexpr double rehearsal_seconds = 300;

// The library lies in bin, in lib, or in a folder within that.
fs::path installed_worker() {
  static const char in_this_library = 0;
  const fs::path name = os::program_beside_this("clsweep-worker").filename();
  const fs::path folder = fs::weakly_canonical(os::file_holding(&in_this_library)).parent_path();
  for (const char* way : {"../bin", "../../bin"}) {
    if (fs::exists(folder / way / name)) return folder / way / name;
  }
  throw std::runtime_error("clsweep-worker is not installed with the library");
}

}  // namespace

void rehearse_outside(const Serving& serving, const Device& device,
                      const std::function<bool()>& should_stop) {
  const json::object order{{"target", device.target},
                           {"problem", to_string(serving.problem)},
                           {"call", to_json(serving.call)},
                           {"family", serving.choice.family},
                           {"config", to_json(serving.choice.config)}};
  os::ChildProcess worker(installed_worker(), {{rehearsal_variable, to_text(order)}});
  for (const double deadline = now() + rehearsal_seconds; !worker.receive(0.02);) {
    if (worker.ending()) throw std::runtime_error("clsweep-worker failed: " + worker.take_errors());
    if (should_stop() || now() > deadline) throw std::runtime_error("its build was given up");
  }
}

void rehearse_for_parent(const std::string& order) {
  const json::value message = parse_json(order);
  const JsonFields fields(message);
  const Choice choice{.family = fields.text("family"),
                      .config = config_from(fields.value("config")),
                      .match = Match::exact};
  for (cl_device_id handle : opencl::all_devices()) {
    if (opencl::describe(handle).target != fields.text("target")) continue;
    const auto context = opencl::create<opencl::Context>("clCreateContext", clCreateContext,
                                                         nullptr, 1U, &handle, nullptr, nullptr);
    DeviceInContext own(context.get(), handle, {});
    return own.rehearse(first_that_accepts({choice}, parse_problem(fields.text("problem")),
                                           call_from(fields.value("call")), own.device));
  }
  throw std::runtime_error("it cannot see the device");
}

}  // namespace clsweep
