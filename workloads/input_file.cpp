#include "workloads/input_file.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <cstring>

#include "os/error.hpp"

namespace clsweep {

InputFile::InputFile(const fs::path& path, std::size_t max_bytes)
    : name_(path.string()),
      max_bytes_(max_bytes),
      piece_(std::size_t{1} << 16, '\0'),
      file_(gzopen(name_.c_str(), "rb"), gzclose) {
  if (!file_) refuse(std::strerror(errno));
  std::error_code is_a_pipe;
  if (const auto bytes = fs::file_size(path, is_a_pipe); !is_a_pipe) require_within_limit(bytes);
}

void InputFile::refuse(std::string_view reason) const {
  throw InputError(fmt::format("cannot read {}: {}", name_, reason));
}

void InputFile::require_within_limit(std::uintmax_t bytes) const {
  if (bytes > max_bytes_) refuse(fmt::format("it is longer than {} MiB", max_bytes_ >> 20));
}

std::string_view InputFile::read() {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  const int size = gzread(file_.get(), piece_.data(), static_cast<unsigned>(piece_.size()));
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status != Z_OK) refuse(status == Z_ERRNO ? std::strerror(errno) : "its gzip data is damaged");
  std::string_view text(piece_.data(), static_cast<std::size_t>(size));
  const bool marked = bytes_read_ == 0 && text.starts_with(byte_order_mark);
  bytes_read_ += text.size();
  require_within_limit(bytes_read_);
  return text.substr(marked ? byte_order_mark.size() : 0);
}

std::string read_input_file(const fs::path& path, std::size_t max_bytes) try {
  InputFile file(path, max_bytes);
  std::string text;
  for (std::string_view piece; !(piece = file.read()).empty();) text += piece;
  return text;
} catch (const std::bad_alloc&) {
  throw InputError(fmt::format("cannot read {}: it does not fit in memory", path.string()));
}

}  // namespace clsweep
