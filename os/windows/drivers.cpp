#include "os/drivers.hpp"

#include <fmt/format.h>

#include <fstream>
#include <set>

#include "os/windows/common.hpp"

// These need windows.h first.
#include <dxgi.h>

namespace clsweep::os {
namespace {

// Null if it lies in none.
HMODULE module_at(const void* address) {
  if (address == nullptr) return nullptr;  // which Windows takes for the program itself
  HMODULE module = nullptr;
  GetModuleHandleExW(
      GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
      static_cast<LPCWSTR>(address), &module);
  return module;
}

// The linker's stamp and the size, by which symbol servers know a build too.
std::string build_id_of(const fs::path& library) {
  std::ifstream file(library, std::ios::binary);
  IMAGE_DOS_HEADER stub{};
  IMAGE_NT_HEADERS headers{};
  file.read(reinterpret_cast<char*>(&stub), sizeof stub).seekg(stub.e_lfanew);
  file.read(reinterpret_cast<char*>(&headers), sizeof headers);
  if (!file) return "";
  return fmt::format("{:08x}{:x}-{:x}", headers.FileHeader.TimeDateStamp,
                     headers.OptionalHeader.SizeOfImage, headers.OptionalHeader.CheckSum);
}

std::set<std::int64_t> direct3d_versions(std::uint32_t vendor_id) {
  auto* const create = function_in<HRESULT WINAPI(REFIID, void**)>(
      LoadLibraryExW(L"dxgi.dll", nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32), "CreateDXGIFactory1");
  IDXGIFactory1* factory = nullptr;
  if (create == nullptr ||
      FAILED(create(__uuidof(IDXGIFactory1), reinterpret_cast<void**>(&factory))))
    return {};
  std::set<std::int64_t> versions;
  IDXGIAdapter* adapter = nullptr;
  for (UINT index = 0; SUCCEEDED(factory->EnumAdapters(index, &adapter)); ++index) {
    DXGI_ADAPTER_DESC description{};
    LARGE_INTEGER version{};
    if (SUCCEEDED(adapter->GetDesc(&description)) && description.VendorId == vendor_id &&
        SUCCEEDED(adapter->CheckInterfaceSupport(__uuidof(IDXGIDevice), &version))) {
      versions.insert(version.QuadPart);
    }
    adapter->Release();
  }
  factory->Release();
  return versions;
}

}  // namespace

// The loader finds them in the registry, with the display adapters and in app packages, and cannot
// be told to open only one. So one worker lists them all.
std::vector<RegisteredDriver> installed_drivers() { return {}; }

std::vector<RegisteredDriver> drivers_at(const fs::path& path) {
  return {{utf8(path), utf8(path)}};
}

std::string load_error(const std::string& library) {
  return LoadLibraryW(wide(library).c_str()) == nullptr ? library + ": " + last_error() : "";
}

void* loader_function(const char* name) {
  return function_in<void>(GetModuleHandleW(L"OpenCL.dll"), name);
}

bool is_other_driver(const void* address, const std::string& library) {
  HMODULE wanted = GetModuleHandleW(wide(library).c_str());
  return wanted == nullptr || wanted != module_at(address);
}

std::optional<bool> has_compatibility_pack() {
  auto* const find = function_in<LONG WINAPI(PCWSTR, UINT32*, PWSTR*, UINT32*, WCHAR*)>(
      GetModuleHandleW(L"kernel32.dll"), "GetPackagesByPackageFamily");
  UINT32 count = 0;
  UINT32 length = 0;
  if (find != nullptr)
    find(L"Microsoft.D3DMappingLayers_8wekyb3d8bbwe", &count, nullptr, &length, nullptr);
  return count > 0;
}

std::string direct3d_build_id(const void* address, std::uint32_t vendor_id) {
  HMODULE layer = module_at(address);
  const std::string compiler =
      layer == nullptr ? "" : build_id_of(file_of(layer).parent_path() / "CLOn12Compiler.dll");
  return fmt::format(" {} {:x}", compiler, fmt::join(direct3d_versions(vendor_id), " "));
}

std::filesystem::path file_holding(const void* address) { return file_of(module_at(address)); }

std::string library_build_id(const void* address) {
  HMODULE module = module_at(address);
  return module == nullptr ? "" : build_id_of(file_of(module));
}

}  // namespace clsweep::os
