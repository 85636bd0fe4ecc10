#include "db/summaries.hpp"
#include "reports/comparison.hpp"
#include "reports/dashboard/views.hpp"
#include "reports/stored.hpp"
#include "server/routes/routes.hpp"

namespace clsweep::routes {
namespace {

// None, which stands for all, unless a side has more than the limit.
Entries problems_to_compare(const Store& store, const Both<Device>& sides,
                            std::optional<std::int64_t> limit) {
  const auto has_more = [&](const Device& side) {
    return std::ssize(problems_containing(store, side.target, {}, "", *limit + 1)) > *limit;
  };
  if (!limit || std::ranges::none_of(sides, has_more)) return {};
  Entries shared = dashboard::entries_of(
      latest_shared_problems(store, sides[0].target, sides[1].target, *limit));
  if (shared.empty()) throw HttpError(404, "no problem is tuned on both targets");
  return shared;
}

HttpResponse view_response(Service& service, const Input& input,
                           const std::function<json::object(const dashboard::Source&)>& view) {
  json::object object;
  service.database.read([&](const Store& store) {
    const Device device = find_device(service.devices, store, input.text("device").value_or(""));
    object = view(dashboard::Source::of(store, service.families, device));
  });
  return json_response(object);
}

}  // namespace

HttpResponse comparison(Service& service, const Input& input) {
  constexpr std::array<std::string_view, 5> types{"", "text/markdown; charset=utf-8",
                                                  "text/csv; charset=utf-8",
                                                  "text/html; charset=utf-8", json_type};
  const auto format = report_format_names.find(input.text("format").value_or("json"));
  if (!format || format == ReportFormat::table)
    throw InputError("'format' must be json, html, csv or md");
  const auto first = input.text("first");
  const auto second = input.text("second");
  if (first.has_value() != second.has_value())
    throw InputError("give both 'first' and 'second', or neither");
  const auto limit = input.count("limit", 10'000);
  std::vector<Comparison> comparisons;
  service.database.read([&](const Store& store) {
    if (!first) {
      comparisons = latest_comparisons(store, {});
      return;
    }
    const Both<Device> sides{find_device(service.devices, store, *first),
                             find_device(service.devices, store, *second)};
    comparisons = {stored_comparison(store, sides, problems_to_compare(store, sides, limit))};
  });
  if (comparisons.empty())
    throw HttpError(404, "no comparison is stored; give 'first' and 'second'");
  // It shows what other machines sent, so it gets no origin and no network.
  return {.content_type = types.at(static_cast<std::size_t>(*format)),
          .body = shared(render(comparison_document(comparisons), *format)),
          .headers = {{"Content-Security-Policy",
                       "sandbox allow-scripts; default-src 'none'; script-src 'unsafe-inline'; "
                       "style-src 'unsafe-inline'; img-src data:"}}};
}

HttpResponse device_report(Service& service, const Input& input) {
  return view_response(service, input, [](const dashboard::Source& source) {
    return dashboard::device_view(source, dashboard::all_lists(source));
  });
}

HttpResponse workload_report(Service& service, const Input& input) {
  const std::string name = input.required("name");
  const auto batch = input.count("batch", max_elements);
  const auto training = flag_names.find(input.text("training").value_or("0"));
  if (!training) throw InputError("'training' must be 0 or 1");
  return view_response(service, input, [&](const dashboard::Source& source) {
    return dashboard::workload_view(source, dashboard::list_named(source, name, batch, *training));
  });
}

HttpResponse results_report(Service& service, const Input& input) {
  const std::int64_t limit = input.limit(50, 1000);
  return view_response(service, input, [&](const dashboard::Source& source) {
    return dashboard::results_view(source, input.text("contains").value_or(""),
                                   input.text("after").value_or(""), limit);
  });
}

HttpResponse problem_report(Service& service, const Input& input) {
  const Range range = parse_range(input.required("problem"));
  return view_response(service, input, [&](const dashboard::Source& source) {
    return dashboard::problem_view(source, range);
  });
}

}  // namespace clsweep::routes
