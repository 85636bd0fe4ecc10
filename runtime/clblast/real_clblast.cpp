#include "runtime/clblast/real_clblast.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>

#include <boost/core/demangle.hpp>

#include "os/system.hpp"
#include "runtime/clblast/routines.hpp"

namespace clsweep::drop_in {
namespace {

constexpr const char* clblast_soname = "libclblast.so.1";

// RTLD_NEXT would not see one that came with a plug-in or a Python module. Those before ours are
// left out, since they may pass calls on to us.
std::vector<std::string> libraries_loaded_after(const char* ours) {
  std::vector<std::string> files;
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t, void* list) {
        static_cast<std::vector<std::string>*>(list)->emplace_back(object->dlpi_name);
        return 0;
      },
      &files);
  files.erase(files.begin(), std::ranges::find(files, ours));
  return files;
}

// Our own libclblast.so.1 may have taken the name, so the loader's folders are tried one by one.
std::vector<std::string> installed_libraries() {
  std::vector<std::string> files{clblast_soname};
  void* const program = dlopen(nullptr, RTLD_LAZY);
  if (Dl_serinfo sizes{}; dlinfo(program, RTLD_DI_SERINFOSIZE, &sizes) == 0) {
    std::vector<Dl_serinfo> room(sizes.dls_size / sizeof sizes + 1, sizes);
    if (dlinfo(program, RTLD_DI_SERINFO, room.data()) == 0) {
      for (const Dl_serpath& folder : std::span(&room[0].dls_serpath[0], sizes.dls_cnt))
        files.push_back(fs::path(folder.dls_name) / clblast_soname);
    }
  }
  // That list leaves out the folders that only ldconfig knows.
  files.insert(files.end(), {"libclblast.so", fmt::format("/usr/local/lib/{}", clblast_soname)});
  return files;
}

// The library stays loaded if it has the function.
void* function_in(const std::string& file, int mode, const Dl_info& ours) {
  void* const loaded = dlopen(file.c_str(), RTLD_LAZY | mode);
  if (loaded == nullptr) return nullptr;
  void* const found = dlsym(loaded, ours.dli_sname);
  if (found != nullptr && found != ours.dli_saddr) return found;
  dlclose(loaded);
  return nullptr;
}

void* find_function(const Dl_info& ours) {
  if (const auto named = os::environment("CLSWEEP_CLBLAST")) {
    void* const found = function_in(*named, 0, ours);
    if (static std::atomic_flag told; found == nullptr && !told.test_and_set())
      complain("CLSWEEP_CLBLAST '" + *named + "' must be the file of a CLBlast library that loads");
    return found;
  }
  for (const std::string& file : libraries_loaded_after(ours.dli_fname)) {
    if (void* const found = function_in(file, RTLD_NOLOAD, ours)) return found;
  }
  for (const std::string& file : installed_libraries()) {
    if (void* const found = function_in(file, 0, ours)) return found;
  }
  return nullptr;
}

// Without its result and parameters.
std::string routine_name(const char* symbol) {
  std::string name = boost::core::demangle(symbol);
  constexpr std::string_view result = "clblast::StatusCode ";
  if (name.starts_with(result)) name.erase(0, result.size());
  return name.substr(0, name.find('('));
}

}  // namespace

void* real_function(const void* ours) try {
  Dl_info symbol{};
  if (dladdr(ours, &symbol) == 0 || symbol.dli_sname == nullptr) return nullptr;
  void* const found = find_function(symbol);
  dlerror();  // The application must not take our misses for its own.
  library().chooser().settings().log(
      routine_name(symbol.dli_sname) +
      (found != nullptr ? ": passed on to CLBlast"
                        : ": cannot be passed on, as CLBlast was not found; set CLSWEEP_CLBLAST"));
  return found;
} catch (const std::exception&) {
  return nullptr;
}

}  // namespace clsweep::drop_in
