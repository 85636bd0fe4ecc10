#include "db/jobs.hpp"

#include <fmt/format.h>

#include "kernels/family.hpp"
#include "os/clock.hpp"
#include "server/routes/routes.hpp"
#include "workloads/workloads.hpp"

namespace clsweep::routes {
namespace {

constexpr std::int64_t max_queued_jobs = 100;
constexpr std::size_t max_problems = 1000;
constexpr double heartbeat_seconds = 10;

std::vector<std::string> texts_in(const JsonFields& fields, std::string_view name) {
  std::vector<std::string> texts;
  if (!fields.has(name)) return texts;
  if (fields.list(name).size() > max_problems) {
    throw InputError(fmt::format("field '{}' may list at most {}", name, max_problems));
  }
  for (const auto& value : fields.list(name)) {
    if (!value.is_string())
      throw InputError(fmt::format("field '{}' must be a list of texts", name));
    texts.emplace_back(value.get_string());
  }
  return texts;
}

const Device& local_device(const Service& service, const std::string& name) {
  if (service.devices.empty()) {
    throw HttpError(
        404, "this daemon has no device of its own; run clsweep sync or tune --push where one is");
  }
  try {
    const auto chosen = select_devices(service.devices, name);
    if (chosen.size() == 1) return service.devices[chosen.front()];
  } catch (const InputError& error) {
    throw HttpError(404, error.what());
  }
  throw InputError("a job is for one device");
}

Workload workload_in(const JsonFields& fields) {
  const auto batch = count_in(fields, "batch", max_elements);
  Workload workload;
  for (const std::string& text : texts_in(fields, "problems")) {
    try {
      std::ranges::move(parse_entries(text), std::back_inserter(workload));
    } catch (const InputError& error) {
      throw InputError(fmt::format("in '{}': {}", text.substr(0, 100), error.what()));
    }
  }
  workload = with_batch(std::move(workload), batch);
  if (fields.has("workload")) {
    // Any other name would be taken for a file.
    const std::string name = fields.text("workload");
    if (std::ranges::count(built_in_workloads(), name, &BuiltInWorkload::name) == 0) {
      throw InputError("field 'workload' must name a built-in one; see /v1/workloads");
    }
    std::ranges::move(load_workload(name, batch), std::back_inserter(workload));
  }
  if (fields.has("training") && fields.flag("training")) workload = with_backward_passes(workload);
  if (workload.empty())
    throw InputError("give 'problems', such as [\"gemm m=512 n=512 k=512\"], or a 'workload'");
  return without_repeats(workload);
}

// All of them, if there are no names.
Families families_among(const Families& all, const std::vector<std::string>& names) {
  Families named = names.empty() ? all : Families();
  for (const std::string& name : std::set(names.begin(), names.end()))
    std::ranges::copy(families_named(all, name), std::back_inserter(named));
  return named;
}

std::string title_of(const JsonFields& fields, const Workload& workload) {
  if (fields.has("workload")) return fields.text("workload");
  const std::string first = to_string(workload.front().range());
  return workload.size() == 1 ? first : fmt::format("{} and {} more", first, workload.size() - 1);
}

Job required_job(const Store& store, const std::string& id) {
  if (auto found = find_job(store, to_number<std::int64_t>(id).value_or(0)))
    return std::move(*found);
  throw HttpError(404, fmt::format("there is no job '{}'", id));
}

json::object in_full(const Store& store, const std::string& id) {
  const Job found = required_job(store, id);
  JobDetails details = details_of(store, found.id);
  json::object object = to_json(found);
  object["only"] = json::array(details.families.begin(), details.families.end());
  object["problems"] = json::array(details.problems.begin(), details.problems.end());
  object["results"] = std::move(details.results);
  return object;
}

// The job, each time that it has changed, until it ends.
class JobEvents {
 public:
  JobEvents(Database& database, std::string id) : database_(database), id_(std::move(id)) {}

  std::string next() {
    Job current;
    database_.read([&](const Store& store) { current = required_job(store, id_); });
    ended_ = has_ended(current.state);
    std::string event = fmt::format("data: {}\n\n", to_text(to_json(current)));
    const bool is_new = std::exchange(last_event_, event) != event;
    if (!is_new && now() < last_sent_ + heartbeat_seconds) return "";
    last_sent_ = now();
    return is_new ? event : ": waiting\n\n";
  }

  std::optional<std::string> operator()() try {
    return ended_ ? std::nullopt : std::optional(next());
  } catch (const std::runtime_error&) {
    return std::nullopt;  // The client asks again, and learns why.
  }

 private:
  Database& database_;
  std::string id_;
  std::string last_event_;
  double last_sent_ = 0;
  bool ended_ = false;
};

}  // namespace

HttpResponse workloads(Service& /*service*/, const Input& /*input*/) {
  json::array all;
  for (const BuiltInWorkload& workload : built_in_workloads()) {
    all.emplace_back(json::object{{"name", workload.name}, {"description", workload.description}});
  }
  return json_response(all);
}

HttpResponse submit_job(Service& service, const Input& input) {
  const json::value body = parse_json(input.body);
  const JsonFields fields(body);
  allow_only(body,
             {"device", "problems", "workload", "batch", "training", "budget", "evals", "only"});
  const Workload workload = workload_in(fields);
  JobDetails details{.families = texts_in(fields, "only")};
  const Families families = families_among(service.families, details.families);
  const double budget = seconds_in(fields, "budget", 60);
  const auto evaluations = count_in(fields, "evals", max_elements);
  const Device& device = local_device(service, fields.has("device") ? fields.text("device") : "");
  for (const WorkloadEntry& entry : workload) {
    require_fit(entry.problem, device);
    if (offers_for(families, entry.problem, device).empty()) {
      throw InputError(fmt::format("each family in 'only' declines {}", to_string(entry.problem)));
    }
    details.problems.push_back(to_string(entry));
  }
  const Job wanted{.device = device.id,
                   .target = device.target,
                   .hardware = device.hardware,
                   .budget = budget,
                   .evaluations = evaluations,
                   .title = title_of(fields, workload)};

  HttpResponse response;
  service.database.write([&](Store& store) {
    if (count_jobs(store, JobState::queued) >= max_queued_jobs) {
      throw HttpError(503, fmt::format("{} jobs are queued already", max_queued_jobs));
    }
    const std::string id = std::to_string(add_job(store, wanted, details));
    response = json_response(in_full(store, id), 202);
    response.headers.emplace_back("Location", "/v1/jobs/" + id);
  });
  service.wake_scheduler();
  return response;
}

HttpResponse jobs(Service& service, const Input& input) {
  const auto state = job_state_names.find(input.text("state").value_or(""));
  if (!state && input.query.contains("state")) {
    throw InputError(fmt::format("'state' must be one of {}", fmt::join(job_state_names.all, " ")));
  }
  const std::int64_t limit = input.limit(200, 10'000);
  json::array all;
  service.database.read(
      [&](const Store& store) { all = to_json_array(list_jobs(store, state, limit)); });
  return json_response(all);
}

HttpResponse job(Service& service, const Input& input) {
  json::object found;
  service.database.read([&](const Store& store) { found = in_full(store, input.id); });
  return json_response(found);
}

HttpResponse cancel_job(Service& service, const Input& input) {
  json::object cancelled;
  service.database.write([&](Store& store) {
    const Job found = required_job(store, input.id);
    if (!set_job_state(store, found.id, JobState::cancelled) &&
        found.state != JobState::cancelled) {
      throw HttpError(409, fmt::format("job {} has ended: its state is {}", found.id,
                                       job_state_names[found.state]));
    }
    cancelled = in_full(store, input.id);
  });
  service.wake_scheduler();
  return json_response(cancelled);
}

HttpResponse job_events(Service& service, const Input& input) {
  JobEvents events(service.database, input.id);
  SharedText first = shared(events.next());
  return {.content_type = "text/event-stream",
          .body = std::move(first),
          // The second keeps nginx from holding events back.
          .headers = {{"Cache-Control", "no-store"}, {"X-Accel-Buffering", "no"}},
          .stream = std::move(events)};
}

}  // namespace clsweep::routes
