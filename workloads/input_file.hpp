#pragma once

#include <memory>

#include "os/files.hpp"

struct gzFile_s;

namespace clsweep {

// The UTF-8 text of a file that a user named, gzipped or not, in pieces. Throws an InputError if it
// cannot be read or is longer than the limit.
class InputFile {
 public:
  InputFile(const fs::path& path, std::size_t max_bytes);

  // It lasts until the next call, and is empty at the end.
  std::string_view read();

 private:
  [[noreturn]] void refuse(std::string_view reason) const;
  void require_within_limit(std::uintmax_t bytes) const;

  std::string name_;
  std::size_t max_bytes_;
  std::size_t bytes_read_ = 0;
  std::string piece_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
};

// All of it at once.
std::string read_input_file(const fs::path& path, std::size_t max_bytes);

}  // namespace clsweep
