#include "workloads/model_file.hpp"

#include <fmt/core.h>

#include <fstream>

#include "os/files.hpp"
#include "os/paths.hpp"
#include "os/system.hpp"
#include "workloads/import/import.hpp"

namespace clsweep {
namespace {

std::string extension_of(const std::string& path) {
  return lower_case(path.substr(std::min(path.rfind('.'), path.size())));
}

bool holds_only_weights(const std::string& path) {
  return is_among(extension_of(path), {".pt", ".pth", ".safetensors"});
}

// Some tools keep models under a hash, with no extension.
bool starts_as_gguf(const std::string& path) {
  std::string start(5, '\0');
  std::ifstream(path_of(path), std::ios::binary).read(start.data(), std::ssize(start));
  // A text may start with that word too, but not with a version's byte after it.
  return start.starts_with("GGUF") && start.back() < '\t';
}

std::vector<std::string> reader_arguments(const std::string& path, const Dimensions& dimensions) {
  std::vector<std::string> words{"-m", "clsweep.models",
                                 path.starts_with('-') ? "./" + path : path};
  for (const auto& [name, value] : dimensions) {
    words.emplace_back("--dim");
    words.push_back(fmt::format("{}={}", name, value.least));
    if (value.most != value.least) words.back() += fmt::format("..{}", value.most);
  }
  return words;
}

[[noreturn]] void ask_for_package(const std::string& path, std::string_view reason) {
  throw InputError(
      fmt::format("{} is a model, which clsweep's Python package reads, but {}. Run: pip install "
                  "'clsweep[{}]'. To use another Python, set CLSWEEP_PYTHON",
                  path, reason, extension_of(path) == ".onnx" ? "onnx" : "gguf"));
}

std::unique_ptr<os::ChildProcess> start_reader(const std::string& python, const std::string& path,
                                               const Dimensions& dimensions) try {
  // Python would otherwise import files that lie in the current folder, as beside a download.
  const std::map<std::string, std::string> environment{{"PYTHONSAFEPATH", "1"},
                                                       {"PYTHONUTF8", "1"}};
  return std::make_unique<os::ChildProcess>(path_of(python), environment,
                                            reader_arguments(path, dimensions));
} catch (const std::runtime_error& error) {
  ask_for_package(path, fmt::format("it {}", error.what()));
}

void require_success(os::ChildProcess& reader, const std::string& python, const std::string& path) {
  const std::string ending = reader.ending().value_or("");
  if (ending == "exit status 0") return;
  std::string errors = reader.take_errors();
  errors.erase(errors.find_last_not_of("\r\n") + 1);
  if (contains(errors, "No module named 'clsweep'") || contains(errors, "No module named clsweep"))
    ask_for_package(path, python + " does not have that package");
  if (ending == "exit status 2") throw InputError(fmt::format("{}: {}", path, errors));
  throw std::runtime_error(
      fmt::format("cannot read {}: {} ended with {}\n{}", path, python, ending, errors));
}

}  // namespace

bool is_model_file(const std::string& path) {
  if (std::error_code unreachable; !fs::is_regular_file(path_of(path), unreachable)) return false;
  return is_among(extension_of(path), {".onnx", ".gguf"}) || holds_only_weights(path) ||
         starts_as_gguf(path);
}

Workload load_model(const std::string& path, const Dimensions& dimensions, const Warn& warn) {
  if (holds_only_weights(path)) {
    throw InputError(
        fmt::format("{} cannot be read without its model's code. Export the model to ONNX, or give "
                    "the torch.nn.Module to clsweep.models.read() in Python",
                    path));
  }
  const std::string python = os::environment("CLSWEEP_PYTHON").value_or("python3");
  const auto reader = start_reader(python, path, dimensions);
  std::string problems;
  while (true) {
    if (os::interrupted())
      throw std::runtime_error(fmt::format("reading {} was interrupted", path));
    const auto line = reader->receive(0.1);
    if (!line && reader->ending()) break;
    if (!line) continue;
    if (line->starts_with("# ")) {
      warn(fmt::format("{}: {}", path, line->substr(2, line->find('\r') - 2)));
    } else {
      problems += *line + '\n';
    }
  }
  require_success(*reader, python, path);
  return parse_workload(std::move(problems), path, warn);
}

}  // namespace clsweep
