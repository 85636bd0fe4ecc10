#include <set>
#include <sstream>

#include "cli/help/help.hpp"
#include "kernels/family.hpp"
#include "kernels/notation.hpp"
#include "workloads/workloads.hpp"

namespace clsweep::cli {
namespace {

using Words = std::set<std::string>;

constexpr std::string_view any_file = "<files>";

// From a placeholder of the help, such as FILE|NAME or table|md|csv.
Words values_for(const std::string& placeholder) {
  Words values;
  for (const std::string_view path : {"FILE", "DATABASE", "FOLDER", "DIR"}) {
    if (contains(placeholder, path)) values.emplace(any_file);
  }
  if (contains(placeholder, "FILE|NAME")) {
    for (const BuiltInWorkload& workload : built_in_workloads()) values.emplace(workload.name);
  }
  if (contains(placeholder, "PROBLEM")) {
    for (const std::string_view name : operation_names) values.emplace(name);
  }
  if (placeholder == "DEVICE") values.insert("all");
  if (placeholder == "FAMILY") {
    for (const auto& family : built_in_families()) values.emplace(family->name());
  }
  if (placeholder == lower_case(placeholder)) {
    std::istringstream choices(placeholder);
    for (std::string choice; std::getline(choices, choice, '|');) values.insert(choice);
  }
  return values;
}

// For a problem that is typed without quotes. `key` is the word before a lone "=", if there is one.
Words keys_after(const std::vector<std::string>& words, const std::string& key) {
  Words found;
  for (const std::string& word : words) {
    const auto example = find_operation(word);
    if (!example) continue;
    found.clear();
    for (const Key& known : keys_of(*example)) {
      if (key.empty()) found.insert(std::string(known.name) + '=');
      if (known.name != key) continue;
      for (const std::string_view value : offered_words(known)) found.emplace(value);
    }
  }
  return found;
}

Words arguments_of(const Command& command, const std::string& previous, const std::string& begun) {
  Words options;
  for (const Option& option : command.options) {
    const auto forms = spellings(option);
    if (!option.value.empty() && std::ranges::count(forms, previous) > 0)
      return values_for(option.value);
    if (!option.name.ends_with('*')) options.insert(forms.back());
  }
  return begun.starts_with('-') || command.operands.empty() ? options
                                                            : values_for(command.operands);
}

}  // namespace

std::string completions(const std::vector<Command>& commands, std::vector<std::string> words) {
  if (words.empty()) words.emplace_back();
  const std::string begun = words.back();
  words.pop_back();
  if (!words.empty() && words.front() == "help") words.erase(words.begin());
  const bool after_equals = !words.empty() && words.back() == "=";
  std::erase(words, "=");  // which bash takes for a word
  std::string typed;
  for (const std::string& word : words) typed += word + ' ';

  Words found;
  if (words.empty() && begun.starts_with('-')) found = {"--help", "--version"};
  for (const Command& command : commands) {
    if (typed.starts_with(command.name + ' ')) {
      found = arguments_of(command, words.back(), begun);
      if (found.contains(std::string(operation_names.front()))) {
        if (after_equals) found.clear();
        found.merge(keys_after(words, after_equals ? words.back() : ""));
      }
      break;
    }
    if (command.name.starts_with(typed)) {
      const std::string rest = command.name.substr(typed.size());
      found.insert(rest.substr(0, rest.find(' ')));
    }
  }
  std::string lines;
  for (const std::string& word : found) {
    if (word.starts_with(begun) || word == any_file) lines += word + '\n';
  }
  return lines;
}

}  // namespace clsweep::cli
