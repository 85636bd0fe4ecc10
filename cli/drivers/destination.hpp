#pragma once

#include "cli/arguments.hpp"
#include "os/files.hpp"
#include "reports/document.hpp"

namespace clsweep::cli {

inline const Option report_format_option{"format", "table|md|csv|html|json",
                                         "default: by the file's name, else table"};
inline const Option report_output_option{"o,output", "FILE",
                                         "write the report there, and print the verdict"};

// What --output names. Throws an InputError if it cannot be written, or is one of the inputs.
fs::path output_file(const Arguments& arguments, const std::string& name);

// Where a report goes, and in what form. Made first, so that a bad one wastes no work.
class Destination {
 public:
  explicit Destination(const Arguments& arguments);
  void write(const Document& document) const;

 private:
  std::optional<fs::path> file_;
  ReportFormat format_ = ReportFormat::table;
  bool prints_json_;
};

}  // namespace clsweep::cli
