// Devices, and what is known of them.
#include "db/ranking.hpp"
#include "reports/dashboard/views.hpp"
#include "server/routes/routes.hpp"

namespace clsweep::routes {
namespace {

// This machine's, then those that only the database knows.
std::vector<Device> known_devices(const Service& service, const Store& store) {
  std::vector<Device> devices = service.devices;
  for (Device& stored : store.targets()) {
    if (std::ranges::count(service.devices, stored.target, &Device::target) == 0)
      devices.push_back(std::move(stored));
  }
  return devices;
}

Families families_wanted(const Service& service, const Input& input) {
  return families_named(families_for(service.families, input.text("kernels")),
                        input.text("family"));
}

}  // namespace

HttpResponse devices(Service& service, const Input& /*input*/) {
  json::array all;
  service.database.read(
      [&](const Store& store) { all = to_json_array(known_devices(service, store)); });
  return json_response(all);
}

HttpResponse targets(Service& service, const Input& /*input*/) {
  json::array all;
  service.database.read([&](const Store& store) {
    all = dashboard::targets_view(store, service.families, known_devices(service, store),
                                  service.devices);
  });
  return json_response(all);
}

HttpResponse answer_response(Service& service, const Answers::Answer& answer) {
  ++service.traffic.look_ups.at(static_cast<std::size_t>(answer.match));
  return {.body = answer.body, .etag = answer.etag};
}

HttpResponse one_config(Service& service, const Input& input) {
  return answer_response(
      service, service.answers.look_up(input.url, input.text("device").value_or(""),
                                       input.query.at("problem"), families_wanted(service, input)));
}

HttpResponse all_configs(Service& service, const Input& input) {
  constexpr std::int64_t most = 1000;
  const std::int64_t limit = input.limit(most, most);
  const bool whole =
      !input.query.contains("limit") && !input.text("contains") && !input.text("family");
  const Families families = families_wanted(service, input);
  const std::string part = lower_case(input.text("contains").value_or(""));
  Device device;
  json::array found;
  service.database.read([&](const Store& store) {
    device = find_device(service.devices, store, input.text("device").value_or(""));
    if (whole) return;
    for (const std::string& problem : problems_with_winners(store, device.target)) {
      if (std::ssize(found) == limit) break;
      if (!contains(problem, part)) continue;
      if (const auto result = exact_result(store, families, device, problem)) {
        found.emplace_back(to_json(*result));
      }
    }
  });
  if (whole) return service.listings.of(device, families);
  HttpResponse response = json_response(found);
  response.etag = hash_of(*response.body);
  return response;
}

HttpResponse ranges(Service& service, const Input& input) {
  const Families families = families_for(service.families, input.text("kernels"));
  Device device;
  service.database.read([&](const Store& store) {
    device = find_device(service.devices, store, input.text("device").value_or(""));
  });
  return service.listings.ranges_of(device, families);
}

}  // namespace clsweep::routes
