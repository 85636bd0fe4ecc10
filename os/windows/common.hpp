#pragma once

#include <windows.h>

#include <filesystem>
#include <memory>
#include <string>
#include <system_error>

namespace clsweep::os {

namespace fs = std::filesystem;

struct HandleCloser {
  void operator()(HANDLE handle) const { CloseHandle(handle); }
};
using Handle = std::unique_ptr<void, HandleCloser>;

inline std::wstring wide(const std::string& text) {
  return fs::path(std::u8string(text.begin(), text.end())).wstring();
}

inline std::string utf8(const fs::path& text) {
  const std::u8string letters = text.u8string();
  return {letters.begin(), letters.end()};
}

inline std::string last_error() {
  return std::system_category().message(static_cast<int>(GetLastError()));
}

inline void require(bool succeeded, const std::string& action) {
  if (!succeeded)
    throw std::system_error(static_cast<int>(GetLastError()), std::system_category(),
                            "cannot " + action);
}

inline fs::path file_of(HMODULE module) {
  std::wstring name(32768, L'\0');
  name.resize(GetModuleFileNameW(module, name.data(), static_cast<DWORD>(name.size())));
  return name;
}

// Null if the library or the function is missing.
template <typename Function>
Function* function_in(HMODULE library, const char* name) {
  if (library == nullptr) return nullptr;
  return reinterpret_cast<Function*>(reinterpret_cast<void*>(GetProcAddress(library, name)));
}

}  // namespace clsweep::os
