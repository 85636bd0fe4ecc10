#include "db/export_reader.hpp"

#include <fmt/core.h>

#include <set>

namespace clsweep {
namespace {

class ExportWalk {
 public:
  using Visit = std::function<void(AnyRecord&, const std::string&)>;

  explicit ExportWalk(const Visit& visit) : visit_(visit) {}

  void read(JsonStream& stream) {
    stream.each_member([&](const std::string& key) {
      const auto list = export_lists.find(key);
      if (list && stream.at_list()) {
        head_[key] = json::array();
        read_list(stream, *list);
      } else if (list || key == "format" || key == "version") {
        head_[key] = stream.value();
        // A newer export's records may be unreadable, and that is not what to complain of.
        if (!list && head_.contains("format") && head_.contains("version"))
          require_export_format(JsonFields(json::value(head_)));
      } else {
        stream.skip();
      }
    });
    stream.finish();
  }

  // The fields may come in any order, so these are known only at the end.
  void require_whole() const {
    export_from(head_);
    for (const auto& [target, record] : first_records_) {
      if (!described_.contains(target))
        throw InputError(fmt::format("{}: target '{}' is not among 'targets'", record, target));
    }
  }

 private:
  void read_list(JsonStream& stream, ExportList list) {
    std::size_t index = 0;
    const auto name = [&] { return fmt::format("{}[{}]", export_lists[list], index); };
    stream.each_element([&] {
      const json::value value = stream.value();
      AnyRecord record;
      try {
        record = record_from(list, value);
      } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", name(), error.what()));
      }
      if (list != ExportList::comparisons) {
        const std::string target = JsonFields(value).text("target");
        if (list == ExportList::targets) described_.insert(target);
        if (!first_records_.contains(target)) first_records_[target] = name();
      }
      visit_(record, stream.text());
      ++index;
    });
  }

  const Visit& visit_;
  json::object head_;  // the export with its lists left empty
  std::set<std::string> described_;
  std::map<std::string, std::string> first_records_;  // by their targets
};

}  // namespace

void read_export(const std::string& name, ByteSource source, const ExportWalk::Visit& visit) {
  ExportWalk walk(visit);
  JsonStream::read(name, std::move(source), [&](JsonStream& stream) { walk.read(stream); });
  try {
    walk.require_whole();
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", name, error.what()));
  }
}

Export read_brief_export(const std::string& name, ByteSource source) {
  Export contents;
  read_export(name, std::move(source), [&](AnyRecord& record, const std::string& /*text*/) {
    if (auto* device = std::get_if<Device>(&record)) {
      contents.targets.push_back(std::move(*device));
    } else if (auto* winner = std::get_if<Winner>(&record)) {
      contents.winners.push_back(std::move(*winner));
    } else if (auto* trial = std::get_if<Trial>(&record)) {
      if (is_failure(trial->outcome)) contents.trials.push_back(std::move(*trial));
    }
  });
  return contents;
}

}  // namespace clsweep
