#include "worker/process/serve.hpp"

#include <iostream>

#include "device/opencl/discovery.hpp"
#include "os/drivers.hpp"
#include "os/system.hpp"
#include "runtime/outside_rehearsal.hpp"
#include "worker/process/device_session.hpp"
#include "worker/protocol.hpp"

namespace clsweep {

int serve_requests(const FamilyFromBundle& from_bundle) try {
  std::FILE* parent = os::attach_to_parent();
  const auto say = [parent](const json::value& message) {
    std::fputs((to_text(message) + '\n').c_str(), parent);
    std::fflush(parent);
  };
  const auto announce = [&](Stage stage, double seconds) {
    say(json::object{{"stage", stage_names[stage]}, {"seconds", seconds}});
  };

  if (const auto order = os::environment(rehearsal_variable)) {
    rehearse_for_parent(*order);
    say(json::object{{"outcome", "ok"}});
    std::_Exit(0);
  }

  const auto library = os::environment(worker_driver_variable);
  auto handles = opencl::all_devices();
  std::erase_if(handles, [&](cl_device_id handle) {
    return library && os::is_other_driver(opencl::driver_address(handle), *library);
  });
  json::array devices;
  for (auto* const handle : handles) devices.emplace_back(to_json(opencl::describe(handle)));
  json::object platforms;
  for (const auto& [name, count] : opencl::devices_by_platform())
    platforms[printable(name)] = count;
  // The loader keeps quiet about a library that it cannot open.
  const std::string load_error = platforms.empty() && library ? os::load_error(*library) : "";
  say(json::object{
      {"devices", devices}, {"platforms", platforms}, {"load_error", printable(load_error)}});

  std::optional<DeviceSession> session;
  for (std::string line; std::getline(std::cin, line);) {
    try {
      const json::value request = parse_json(line);
      if (!session) {
        const JsonFields first(request);
        Families own;
        for (const json::value& bundle : first.list("families"))
          own.push_back(from_bundle(bundle.as_string()));
        session.emplace(handles.at(first.integer("device")), with_built_in(own), announce);
      }
      say(to_json(session->serve(request_from(request))));
    } catch (const std::exception& error) {
      say(json::object{{"error", printable(error.what())}});
    }
  }
  std::_Exit(0);  // Some drivers crash while they shut down.
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

}  // namespace clsweep
