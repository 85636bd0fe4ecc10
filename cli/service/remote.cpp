#include "cli/service/remote.hpp"

#include <thread>

#include "cli/options/families.hpp"
#include "cli/output.hpp"
#include "db/findings.hpp"
#include "db/intake.hpp"
#include "db/pages.hpp"
#include "db/stored_ranges.hpp"
#include "db/vetting.hpp"
#include "db/winner_index.hpp"
#include "os/system.hpp"
#include "wire/tls/tls.hpp"

namespace clsweep::cli {
namespace {

constexpr double call_seconds = 60;

const std::string& url_in(const Arguments& arguments) {
  if (arguments.operands().size() == 1) return arguments.operands().front();
  throw InputError("name one daemon, such as http://127.0.0.1:8737");
}

std::string complaint_in(const HttpReply& reply) {
  if (reply.status == 401) return "it wants its token in CLSWEEP_TOKEN";
  try {
    return printable(JsonFields(parse_json(reply.body)).text("detail"));
  } catch (const InputError&) {
    return "is it a clsweep daemon?";
  }
}

bool has_key_const(const auto& record) {
  return without_key_const(record.subject.problem) != record.subject.problem;
}

bool is_beyond_first_release(const Export& contents) {
  return !contents.ranges.empty() || std::ranges::any_of(contents.trials, has_key_const<Trial>) ||
         std::ranges::any_of(contents.winners, has_key_const<Winner>);
}

// A winner or a failure holds for the problem without the key const too.
void fit_to_first_release(Export& contents) {
  contents.ranges.clear();
  std::erase_if(contents.trials, [](const Trial& trial) {
    return has_key_const(trial) && !is_failure(trial.outcome);
  });
  for (Trial& trial : contents.trials)
    trial.subject.problem = without_key_const(trial.subject.problem);
  for (Winner& winner : contents.winners)
    winner.subject.problem = without_key_const(winner.subject.problem);
}

}  // namespace

Remote::Remote(std::string url, const Families& own)
    : address_{std::move(url), os::environment("CLSWEEP_TOKEN").value_or(""), tls_layer()},
      families_(with_built_in(own)) {}

Remote::Remote(const Arguments& arguments) : Remote(url_in(arguments), own_families(arguments)) {}

HttpReply Remote::with_retries(const HttpCall& call) const {
  for (const int pause_ms : {250, 2000}) {
    try {
      HttpReply reply = http_call(address_, call);
      if (reply.status < 502 || reply.status > 504) return reply;
    } catch (const InputError&) {
      throw;
    } catch (const HttpRedirect&) {
      throw;
    } catch (const std::runtime_error&) {
      if (os::interrupted()) throw;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(pause_ms));
  }
  return http_call(address_, call);
}

void Remote::call(HttpCall call, const std::function<void(const json::value&)>& read) const {
  // After Ctrl-C, what was found is still worth a short wait.
  call.seconds = os::interrupted() ? 5 : call_seconds;
  call.max_reply_bytes = max_page_bytes;
  call.cancelled = [before = os::interrupted()] { return !before && os::interrupted(); };
  const HttpReply reply = with_retries(call);
  if (reply.status != 200) {
    throw std::runtime_error(
        fmt::format("{} answered {}: {}", address_.url, reply.status, complaint_in(reply)));
  }
  try {
    read(parse_json(reply.body));
  } catch (const InputError& error) {
    throw std::runtime_error(fmt::format("{} answered as no clsweep daemon does: {}", address_.url,
                                         printable(error.what())));
  }
}

void Remote::probe() const { std::ignore = push(Store::empty(), {}); }

bool Remote::knows_ranges() const {
  bool knows = false;
  call({.path = "/openapi.json"}, [&](const json::value& reply) {
    knows = JsonFields(JsonFields(reply).value("paths")).has("/v1/ranges");
  });
  return knows;
}

Counts Remote::push(const Store& store, const Filter& filter) const {
  Counts changed;
  std::int64_t left_out = 0;
  std::size_t ranges_left_out = 0;
  std::string cursor;
  do {
    Page page = page_at(store, filter, cursor);
    // They say nothing of another machine, and an older daemon would withdraw its winners for them.
    std::erase_if(page.contents.trials,
                  [](const Trial& trial) { return reach_of(trial) == Reach::attempt; });
    left_out += std::ssize(remove_unsound(page.contents, families_));
    if (is_beyond_first_release(page.contents) && !knows_ranges()) {
      ranges_left_out += page.contents.ranges.size();
      fit_to_first_release(page.contents);
    }
    call({.path = "/v1/results", .json_body = export_text(page.contents)},
         [&](const json::value& reply) {
           const JsonFields fields(reply);
           changed +=
               {fields.integer("targets"), fields.integer("trials"), fields.integer("winners"),
                fields.has("comparisons") ? fields.integer("comparisons") : 0,
                fields.has("ranges") ? fields.integer("ranges") : 0};
           left_out += fields.integer("skipped");
         });
    cursor = page.next;
  } while (!cursor.empty());
  if (ranges_left_out > 0) {
    warn(
        fmt::format("{} ranges were left out, since the daemon is too old for them. Upgrade it, "
                    "and push again",
                    ranges_left_out));
  }
  if (left_out > 0) {
    warn(fmt::format(
        "{} records were left out: they do not fit the kernels of this release, or of the daemon's",
        left_out));
  }
  return changed;
}

Counts Remote::pull(Store& store, const Filter& filter) const {
  Intake intake(store, families_);
  Counts changed;
  HttpCall request{.path = "/v1/results",
                   .query = {{"target", filter.target.value_or("")},
                             {"trials", filter.only_failed_trials ? "failed" : "all"}}};
  std::string& cursor = request.query["after"];
  do {
    Export page;
    call(request, [&](const json::value& reply) {
      const JsonFields fields(reply);
      const std::string next = fields.has("next") ? fields.text("next") : "";
      if (!next.empty() && next == cursor) throw InputError("it gave the same page again");
      page = export_from(reply);
      cursor = next;
    });
    intake.add_all(std::move(page));
    changed = intake.finish();
  } while (!cursor.empty());
  if (changed.set_aside > 0) warn(intake.note_on_set_aside());
  return changed;
}

Workload Remote::claim(const std::string& target, std::int64_t limit, double lease_seconds) const {
  const json::object wanted{{"target", target}, {"limit", limit}, {"lease", lease_seconds}};
  Workload workload;
  call({.path = "/v1/misses/claim", .query = {{"ranges", "1"}}, .json_body = to_text(wanted)},
       [&](const json::value& reply) {
         if (!reply.is_array()) throw InputError("expected a list");
         for (const auto& miss : reply.get_array()) {
           const JsonFields fields(miss);
           if (const auto range = known_range(fields.text("problem"))) {
             workload.push_back(
                 WorkloadEntry::of(*range, std::max<std::int64_t>(fields.integer("calls"), 1)));
           }
         }
       });
  return workload;
}

}  // namespace clsweep::cli
