// What other machines and applications send, and fetch.
#include <fmt/core.h>

#include "db/misses.hpp"
#include "db/pages.hpp"
#include "db/range_ranking.hpp"
#include "db/vetting.hpp"
#include "kernels/notation.hpp"
#include "os/clock.hpp"
#include "server/routes/routes.hpp"
#include "wire/misses.hpp"

namespace clsweep::routes {
namespace {

constexpr std::int64_t max_targets = 1000;
constexpr std::int64_t max_misses = 10'000;
constexpr std::int64_t miss_life_seconds = std::int64_t{30} * 86400;

// The description that look-ups will use, which is the first that the daemon had.
Device as_known(const Service& service, const Store& store, const Device& sent) {
  require_plausible(sent);
  const auto local = std::ranges::find(service.devices, sent.target, &Device::target);
  return local != service.devices.end() ? *local : store.find_target(sent.target).value_or(sent);
}

void require_room_for_targets(const Store& store) {
  if (store.connection().integer("SELECT count(*) FROM targets") <= max_targets) return;
  throw HttpError(503, fmt::format("the limit is {} targets; see clsweep db prune", max_targets));
}

}  // namespace

HttpResponse take_results(Service& service, const Input& input) {
  Export contents = parse_export(input.body);
  if (std::ssize(contents.targets) > max_targets) {
    throw InputError(fmt::format("field 'targets' may list at most {}", max_targets));
  }
  service.database.read([&](const Store& store) {
    for (Device& device : contents.targets) device = as_known(service, store, device);
  });
  // Machines are not all upgraded at once, so records of other kernels do not spoil a push.
  const auto rejected = remove_unsound(contents, service.families);
  for (const Rejection& rejection : rejected) {
    if (!rejection.of_other_kernel) throw InputError(rejection.reason + ". Nothing was stored");
  }
  Counts changed;
  service.database.write([&](Store& store) {
    changed = merge(store, contents);
    if (changed.targets > 0) require_room_for_targets(store);
  });
  json::object counts = to_json(changed);
  counts["skipped"] = rejected.size();
  return json_response(counts);
}

HttpResponse hand_out_results(Service& service, const Input& input) {
  const std::string trials = input.query.contains("trials") ? input.query.at("trials") : "all";
  if (trials != "all" && trials != "failed") throw InputError("'trials' must be all or failed");
  const Filter filter{.target = input.text("target"), .only_failed_trials = trials == "failed"};
  Page page;
  service.database.read(
      [&](const Store& store) { page = page_at(store, filter, input.text("after").value_or("")); });
  const json::value next = page.next.empty() ? nullptr : json::value(page.next);
  return {.body = shared(export_text(page.contents, {{"next", next}}))};
}

HttpResponse take_misses(Service& service, const Input& input) {
  const MissReport report = miss_report_from(parse_json(input.body));
  Device device;
  std::vector<std::pair<Problem, std::int64_t>> untuned;
  service.database.read([&](const Store& store) {
    device = as_known(service, store, report.device);
    for (const auto& [text, calls] : report.misses) {
      try {
        const Problem problem = parse_problem(text);
        require_fit(problem, device);
        if (!is_tuned(store, built_in_families(), device, Range::of(problem)))
          untuned.emplace_back(problem, calls);
      } catch (const InputError& error) {
        throw InputError(fmt::format("in '{}': {}", text.substr(0, 100), error.what()));
      }
    }
  });
  service.database.write([&](Store& store) {
    if (store.merge(device)) require_room_for_targets(store);
    for (const auto& [problem, calls] : untuned) add_miss(store, device.target, problem, calls);
    forget_misses_before(store, unix_time() - miss_life_seconds);
    if (count_misses(store) > max_misses) {
      throw HttpError(503, fmt::format("the limit is {} stored misses", max_misses));
    }
  });
  service.wake_scheduler();
  return json_response(
      json::object{{"noted", untuned.size()}, {"tuned", report.misses.size() - untuned.size()}},
      202);
}

HttpResponse misses(Service& service, const Input& input) {
  const std::int64_t limit = input.limit(1000, max_misses);
  json::array all;
  service.database.read([&](const Store& store) {
    auto target = input.text("device");
    if (target) target = find_device(service.devices, store, *target).target;
    all = to_json_array(list_misses(store, target, limit));
  });
  return json_response(all);
}

HttpResponse claim(Service& service, const Input& input) {
  const json::value body = parse_json(input.body);
  const JsonFields fields(body);
  allow_only(body, {"target", "limit", "lease"});
  const std::string target = fields.text("target");
  const std::int64_t limit = count_in(fields, "limit", max_misses_in_a_report).value_or(1);
  const double lease = seconds_in(fields, "lease", 600);
  // In the query, since the first release's daemon refuses a field that it does not know.
  const Folding folding = input.text("ranges") == "1" ? Folding::on : Folding::off;
  std::vector<StoredMiss> claimed;
  service.database.write(
      [&](Store& store) { claimed = claim_misses(store, target, limit, lease, folding); });
  // Whoever knows no ranges does not know that key either.
  for (StoredMiss& miss : claimed) {
    if (folding == Folding::off) miss.problem = without_key_const(miss.problem);
  }
  return json_response(to_json_array(claimed));
}

}  // namespace clsweep::routes
