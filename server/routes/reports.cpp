#include "reports/comparison.hpp"
#include "reports/stored.hpp"
#include "server/routes/routes.hpp"

namespace clsweep::routes {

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
  std::vector<Comparison> comparisons;
  service.database.read([&](const Store& store) {
    if (!first) {
      comparisons = latest_comparisons(store, {});
      return;
    }
    comparisons = {stored_comparison(
        store,
        {find_device(service.devices, store, *first), find_device(service.devices, store, *second)},
        {})};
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

}  // namespace clsweep::routes
