#include "db/staging.hpp"

#include <fmt/core.h>

namespace clsweep {

Staging::Staging() {
  for (const std::string_view list : export_lists.all)
    file_.script(fmt::format("CREATE TABLE {} (record TEXT)", list));
}

void Staging::add(const std::string& name, ByteSource source) {
  file_.transaction(sqlite::Access::write, [&] {
    read_export(name, std::move(source), [&](const AnyRecord& record, const std::string& text) {
      file_.execute(fmt::format("INSERT INTO {} VALUES (?)", export_lists[list_of(record)]),
                    {text});
    });
  });
}

void Staging::each_record(const std::function<void(AnyRecord)>& visit) const {
  for (const std::string_view name : export_lists.all) {
    const ExportList list = *export_lists.find(name);
    file_.query(fmt::format("SELECT record FROM {} ORDER BY rowid", name), {},
                [&](const sqlite::Row& row) { visit(record_from(list, parse_json(row.text(0)))); });
  }
}

}  // namespace clsweep
