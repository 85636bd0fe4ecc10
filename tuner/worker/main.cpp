// clsweep-worker: the only process of the tuner's that loads an OpenCL driver. Its first line of
// output lists the devices; then it answers requests until its input ends.
#include <iostream>

#include "device/opencl/discovery.hpp"
#include "os/drivers.hpp"
#include "os/system.hpp"
#include "tuner/own/family.hpp"
#include "tuner/worker/laboratory.hpp"

int main() try {
  using namespace clsweep;
  std::FILE* parent = os::attach_to_parent();
  const auto say = [parent](const json::value& message) {
    std::fputs((to_text(message) + '\n').c_str(), parent);
    std::fflush(parent);
  };
  const auto announce = [&](Stage stage, double seconds) {
    say(json::object{{"stage", stage_names[stage]}, {"seconds", seconds}});
  };

  const auto library = os::environment("OCL_ICD_FILENAMES");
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

  std::optional<Laboratory> laboratory;
  for (std::string line; std::getline(std::cin, line);) {
    try {
      const json::value request = parse_json(line);
      if (!laboratory) {
        const JsonFields first(request);
        Families own;
        for (const json::value& bundle : first.list("families"))
          own.push_back(own::OwnFamily::from_bundle(bundle));
        laboratory.emplace(handles.at(first.integer("device")), with_built_in(own), announce);
      }
      say(to_json(laboratory->serve(request_from(request))));
    } catch (const std::exception& error) {
      say(json::object{{"error", printable(error.what())}});
    }
  }
  std::_Exit(0);  // Some drivers crash while they shut down.
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
