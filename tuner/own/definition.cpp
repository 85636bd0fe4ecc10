#include "tuner/own/definition.hpp"

#include <fmt/format.h>

#include <ranges>

#include "kernels/family.hpp"
#include "tuner/own/vocabulary.hpp"

namespace clsweep::own {
namespace {

using Kind = KernelArgument::Kind;

constexpr std::size_t max_name_length = 40;
constexpr std::size_t max_parameters = 32;
constexpr std::size_t max_list_length = 256;
constexpr double max_combinations = 1e8;

constexpr auto keys =
    std::to_array<std::string_view>({"name", "operation", "accepts", "sources", "modules", "module",
                                     "entry", "options", "parameters", "defaults", "constraints",
                                     "defines", "specialize", "global", "local", "arguments"});

[[noreturn]] void refuse(const std::string& key, const std::string& reason) {
  throw InputError(fmt::format("'{:.100}' {:.400}", printable(key), printable(reason)));
}

// A value in the file, with the path that leads to it.
struct Item {
  std::string key;
  const json::value* value;

  [[nodiscard]] std::string text() const {
    if (value->is_string()) return std::string(value->get_string());
    if (value->is_bool()) return value->get_bool() ? "1" : "0";
    if (!value->is_int64()) refuse(key, "must be text or a whole number");
    return std::to_string(value->get_int64());
  }

  [[nodiscard]] int integer() const {
    const auto number = to_number<int>(text());
    if (!number) refuse(key, "must be a whole number of 32 bits");
    return *number;
  }

  // One value alone counts as a list.
  [[nodiscard]] std::vector<Item> list(std::size_t most = max_list_length) const {
    if (!value->is_array()) return {*this};
    std::vector<Item> items;
    for (const json::value& element : value->get_array())
      items.push_back({fmt::format("{}[{}]", key, items.size()), &element});
    if (items.empty() || items.size() > most)
      refuse(key, fmt::format("must list from 1 to {} values", most));
    return items;
  }
};

class Reader {
 public:
  explicit Reader(const json::value& file) : file_(file.if_object()) {
    if (file_ == nullptr) throw InputError("it must hold one JSON object");
    for (const auto& entry : *file_) {
      if (std::ranges::count(keys, std::string_view(entry.key())) == 0)
        refuse(entry.key(), fmt::format("is no key; they are {}", fmt::join(keys, ", ")));
    }
  }

  Definition read() && {
    read_name();
    read_problems();
    read_parameters();
    read_code();
    read_sizes();
    // What follows is worked out for each call, and so may speak of it.
    known_.merge(call_values(result_.operation, {}));
    for (const auto& [name, item] : members("constraints"))
      result_.constraints.emplace_back(printable(name), expression(item.key, item.text()));
    for (const auto& [name, item] : members("defines")) {
      if (!is_identifier(name)) refuse(item.key, "must be a name as in C");
      result_.defines.emplace_back(name, expression(item.key, item.text()));
    }
    read_specializations();
    read_arguments();
    return std::move(result_);
  }

 private:
  [[nodiscard]] bool has(const char* key) const { return file_->contains(key); }

  [[nodiscard]] Item at(const char* key) const {
    if (!has(key)) refuse(key, "is missing");
    return {key, &file_->at(key)};
  }

  [[nodiscard]] std::vector<std::pair<std::string, Item>> members(const char* key) const {
    if (!has(key)) return {};
    const json::object* object = file_->at(key).if_object();
    if (object == nullptr || object->size() > max_list_length)
      refuse(key, fmt::format("must be an object of at most {} names and values", max_list_length));
    std::vector<std::pair<std::string, Item>> found;
    for (const auto& entry : *object) {
      const std::string name = entry.key();
      found.emplace_back(name, Item{fmt::format("{}.{}", key, name), &entry.value()});
    }
    return found;
  }

  Expression expression(const std::string& key, const std::string& text) {
    Expression parsed(printable(key), text);
    for (const std::string& name : parsed.names()) {
      if (!known_.contains(name)) {
        refuse(key, fmt::format("names '{}', which is none of {}", name,
                                fmt::join(std::views::keys(known_), ", ")));
      }
      result_.names_used.insert(name);
    }
    return parsed;
  }

  void read_name() {
    const std::string& name = result_.name = at("name").text();
    std::string plain = "_" + name;
    std::ranges::replace(plain, '-', '_');
    if (name.empty() || name.size() > max_name_length || name.front() < 'A' ||
        !is_identifier(plain))
      refuse("name", fmt::format("must be a letter, then letters, digits, - or _, {} at most",
                                 max_name_length));
    for (const auto& family : built_in_families()) {
      if (goes_by(family->name(), name)) refuse("name", "is that of a built-in family");
    }
  }

  void read_problems() {
    const auto operation = find_operation(lower_case(at("operation").text()));
    if (!operation)
      refuse("operation", fmt::format("must be {}", fmt::join(operation_names, " or ")));
    result_.operation = *operation;
    const auto choices = choices_of(result_.operation);
    for (const auto& choice : choices) result_.accepts[choice.first] = {0};
    for (const auto& [name, item] : members("accepts")) {
      if (!choices.contains(name)) {
        refuse(item.key, fmt::format("is none of {}; sizes are limited by constraints",
                                     fmt::join(std::views::keys(choices), ", ")));
      }
      const auto names = choices.at(name);
      result_.accepts[name].clear();
      for (const Item& value : item.list()) {
        const auto found = std::ranges::find(names, lower_case(value.text()));
        if (found == names.end())
          refuse(value.key, fmt::format("must be one of {}", fmt::join(names, ", ")));
        result_.accepts[name].insert(found - names.begin());
      }
    }
    known_ = problem_values(result_.operation);
    known_.merge(device_values({}));
  }

  void read_parameters() {
    const Values of_calls = call_values(result_.operation, {});
    double combinations = 1;
    for (const auto& [name, item] : members("parameters")) {
      if (!is_identifier(name)) refuse(item.key, "must be a name as in C");
      // Files that are older than these names may use them for their own ends.
      const bool is_late =
          name == "btype" || name == "scale" || name == "offset_scale" || name == "sum";
      if ((!known_.emplace(name, 0).second || of_calls.contains(name)) && !is_late)
        refuse(item.key, "is the name of a size or a limit");
      std::vector<int> values;
      for (const Item& value : item.list()) {
        if (std::ranges::count(values, value.integer()) == 0) values.push_back(value.integer());
      }
      result_.defaults[name] = values.front();
      combinations *= static_cast<double>(values.size());
      std::ranges::sort(values);
      result_.parameters.push_back({name, values});
    }
    if (result_.parameters.empty() || result_.parameters.size() > max_parameters ||
        combinations > max_combinations) {
      refuse("parameters", fmt::format("must name from 1 to {}, with at most {:.0f} combinations",
                                       max_parameters, max_combinations));
    }
    for (const auto& [name, item] : members("defaults")) {
      const auto parameter = std::ranges::find(result_.parameters, name, &Space::Parameter::name);
      if (parameter == result_.parameters.end()) refuse(item.key, "is no parameter");
      if (std::ranges::count(parameter->values, item.integer()) == 0)
        refuse(item.key, "is not among that parameter's values");
      result_.defaults[name] = item.integer();
    }
  }

  void read_code() {
    const bool spirv = has("modules");
    for (const char* key :
         spirv ? std::array{"sources", "defines"} : std::array{"module", "specialize"}) {
      if (has(key)) refuse(key, spirv ? "does not go with 'modules'" : "needs 'modules'");
    }
    for (const Item& item : at(spirv ? "modules" : "sources").list())
      (spirv ? result_.modules : result_.sources).push_back(item.text());
    if (has("module") || result_.modules.size() > 1)
      result_.module = expression("module", at("module").text());
    result_.entry = at("entry").text();
    if (result_.entry.empty()) refuse("entry", "must name a kernel");
    if (has("options")) result_.options = at("options").text();
    // What the compiler found by itself could change without making results stale.
    if (contains(' ' + result_.options, " -I"))
      refuse("options", "cannot have -I; #include \"FILE\" is found beside the file that names it");
  }

  void read_sizes() {
    for (const Item& item : at("global").list(3))
      result_.global.push_back(expression(item.key, item.text()));
    if (!has("local")) return;
    for (const Item& item : at("local").list(3))
      result_.local.push_back(expression(item.key, item.text()));
    if (result_.local.size() != result_.global.size())
      refuse("local", "must list as many sizes as 'global'");
  }

  KernelArgument argument(const Item& item) {
    const std::string text = item.text();
    const bool is_parameter =
        std::ranges::count(result_.parameters, text, &Space::Parameter::name) > 0;
    if (buffers_of(result_.operation).contains(text) && !is_parameter) return {Kind::buffer, text};
    if (text == "slope" && !is_parameter) return {Kind::slope};
    if (text == "alpha" || text == "beta") return {text == "alpha" ? Kind::alpha : Kind::beta};
    for (const auto& [prefix, kind] : {std::pair{"int ", Kind::int32},
                                       {"uint ", Kind::int32},
                                       {"long ", Kind::int64},
                                       {"ulong ", Kind::int64},
                                       {"local ", Kind::local_bytes}}) {
      if (text.starts_with(prefix))
        return {kind, "", expression(item.key, text.substr(text.find(' ')))};
    }
    return {Kind::int32, "", expression(item.key, text)};
  }

  void read_specializations() {
    for (const auto& [name, item] : members("specialize")) {
      const auto id = to_number<std::uint32_t>(name);
      if (!id) refuse(item.key, "must be the number of a specialisation constant");
      const Kind kind = result_.specializations.emplace(*id, argument(item)).first->second.kind;
      if (kind != Kind::int32 && kind != Kind::int64) refuse(item.key, "must be an int or a long");
    }
  }

  void read_arguments() {
    for (const Item& item : at("arguments").list()) result_.arguments.push_back(argument(item));
    for (const auto& [name, role] : buffers_of(result_.operation)) {
      const auto accepted = result_.accepts.find(name);
      const bool needed =
          role <= Role::c || (accepted != result_.accepts.end() && *accepted->second.rbegin() > 0);
      if (needed && std::ranges::count(result_.arguments, name, &KernelArgument::buffer) == 0)
        refuse("arguments", fmt::format("must hold the buffer '{}'", name));
    }
  }

  const json::object* file_;
  Definition result_;
  Values known_;
};

}  // namespace

Definition read_definition(const json::value& file) { return Reader(file).read(); }

}  // namespace clsweep::own
