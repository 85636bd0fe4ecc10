#include "compare/survey/anonymity.hpp"

#include "os/files.hpp"
#include "os/machine.hpp"
#include "os/paths.hpp"

namespace clsweep {
namespace {

constexpr std::string_view mask = "***";
constexpr std::string_view separators = "/\\";
constexpr std::string_view word_ends = " \t\r\n'\"`()<>[]{},;=";

// Records are looked up by these, so they must stay even if the host is called "gemm".
constexpr auto own_words = std::to_array<std::string_view>(
    {"format", "target",  "first_target", "second_target",  "id",         "device",   "problem",
     "range",  "family",  "family_hash",  "kind",           "outcome",    "timer",    "match",
     "method", "pairing", "type",         "implementation", "layered_on", "severity", "code",
     "step",   "state",   "again",        "extensions",     "release"});

bool is_lower_letter(char sign) { return sign >= 'a' && sign <= 'z'; }

// As drivers print them, and as their logs are stored, with "?" for each byte beyond ASCII.
std::vector<std::string> as_sought(const std::vector<std::string>& texts) {
  std::vector<std::string> all;
  for (const std::string& text : texts) {
    if (!text.empty()) all.insert(all.end(), {lower_case(text), lower_case(printable(text))});
  }
  std::ranges::stable_sort(all, std::greater(), &std::string::size);
  return all;
}

// A short name, such as "ann", is left alone inside a word, such as "cannot".
void replace_each(std::string& text, const std::string& sought, std::string_view by) {
  constexpr std::size_t long_name = 5;
  const std::string lower = lower_case(text);
  std::string result;
  std::size_t copied = 0;
  for (auto at = lower.find(sought); at < lower.size();
       at = lower.find(sought, std::max(copied, at + 1))) {
    const std::size_t end = at + sought.size();
    const bool within_a_word =
        (at > 0 && is_lower_letter(lower[at - 1])) || is_lower_letter(lower[end]);
    if (within_a_word && sought.size() < long_name) continue;
    result.append(text, copied, at - copied).append(by);
    copied = end;
  }
  text = result + text.substr(copied);
}

// Another person's name, which is known only by what comes before it.
void mask_after(std::string& text, std::string_view lead, std::string_view ends) {
  for (auto at = text.find(lead); at != std::string::npos; at = text.find(lead, at + 1)) {
    const std::size_t start = at + lead.size();
    text.replace(start, text.find_first_of(ends, start) - start, mask);
  }
}

// A log may start in the middle of a path, so any word with two separators counts as one.
std::string without_folders(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    std::string_view word = text.substr(0, std::max<std::size_t>(text.find_first_of(word_ends), 1));
    text.remove_prefix(word.size());
    if (const auto last = word.find_last_of(separators); last != word.find_first_of(separators)) {
      result += "...";
      word.remove_prefix(last);
    }
    result += word;
  }
  return result;
}

}  // namespace

Anonymiser::Anonymiser(const std::vector<std::string>& names,
                       const std::vector<std::string>& folders)
    : names_(as_sought(names)), folders_(as_sought(folders)) {
  std::erase_if(folders_, [](const std::string& folder) { return !contains(folder, " "); });
}

Anonymiser Anonymiser::for_this_machine(const Installation& installation) {
  std::error_code unknown;
  std::vector names{os::host_name(), os::user_name()};
  for (const char* variable :
       {"HOSTNAME", "COMPUTERNAME", "USERDOMAIN", "USER", "LOGNAME", "SUDO_USER"})
    names.push_back(os::environment(variable).value_or(""));
  // A host may be given without its domain.
  for (std::size_t i = names.size(); i-- > 0;)
    names.push_back(names[i].substr(0, names[i].find('.')));

  std::vector<fs::path> folders{fs::current_path(unknown), fs::temp_directory_path(unknown),
                                os::program_beside_this("clsweep").parent_path(), cache_folder()};
  for (const char* variable : {"HOME", "USERPROFILE"})
    folders.push_back(path_of(os::environment(variable).value_or("")));
  for (const DriverState& state : installation.drivers) {
    for (const std::string& file : {state.driver.library, state.driver.source})
      folders.push_back(path_of(file).parent_path());
  }
  // A board's first account is often named after its maker. That is no secret, and quirks need it.
  for (const Device& device : installation.devices()) {
    const std::string maker = ' ' + lower_case(device.vendor + ' ' + device.platform) + ' ';
    std::erase_if(names, [&](const std::string& name) {
      return contains(maker, ' ' + lower_case(name) + ' ');
    });
  }
  std::vector<std::string> paths;
  for (const fs::path& folder : folders) {
    for (const std::u8string& text : {folder.u8string(), folder.generic_u8string()})
      paths.emplace_back(text.begin(), text.end());
  }
  return {names, paths};
}

std::string Anonymiser::cleaned(std::string text) const {
  for (const std::string& folder : folders_) replace_each(text, folder, "/...");
  for (const char* homes : {"/home/", "/Users/", "\\Users\\"}) {
    // Only on Windows may an account's name hold a space.
    mask_after(text, homes, homes[1] == 'h' ? "/ \n'\"" : "/\\\n'\"");
  }
  mask_after(text, " of the user ", " \n");  // as in MachineLock::holder()
  text = without_folders(text);
  for (const std::string& name : names_) replace_each(text, name, mask);
  return text;
}

void Anonymiser::clean(json::value& value) const {
  if (const auto* text = value.if_string()) value = cleaned(std::string(*text));
  if (auto* list = value.if_array()) {
    for (json::value& element : *list) clean(element);
  }
  if (!value.is_object()) return;
  for (auto& member : value.get_object()) {
    const std::string_view key = member.key();
    json::value& field = member.value();
    if (key == "host") {
      field = mask;
    } else if (key == "hardware" || key == "location") {
      field = "";
    } else if (key == "addresses") {
      field.emplace_object();
    } else if (key == "document") {
      json::value document = parse_json(field.as_string());
      clean(document);
      field = to_text(document);
    } else if (field.is_object() || std::ranges::count(own_words, key) == 0) {
      clean(field);
    }
  }
}

}  // namespace clsweep
