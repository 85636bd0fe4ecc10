#include "workloads/input_file.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <array>
#include <cstring>
#include <memory>

#include "os/error.hpp"

namespace clsweep {

std::string read_input_file(const fs::path& path, std::size_t max_bytes) {
  const auto refuse = [&](std::string_view reason) {
    throw InputError(fmt::format("cannot read {}: {}", path.string(), reason));
  };
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(gzopen(path.string().c_str(), "rb"),
                                                        gzclose);
  if (!file) refuse(std::strerror(errno));
  std::string text;
  std::array<char, 65536> chunk{};
  for (int size = 0; (size = gzread(file.get(), chunk.data(), chunk.size())) > 0;) {
    text.append(chunk.data(), size);
    if (text.size() > max_bytes) refuse(fmt::format("it is longer than {} MiB", max_bytes >> 20));
  }
  int status = Z_OK;
  gzerror(file.get(), &status);
  if (status != Z_OK) refuse(status == Z_ERRNO ? std::strerror(errno) : "its gzip data is damaged");
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
  return text;
}

}  // namespace clsweep
