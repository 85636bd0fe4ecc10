// Holds exports in a temporary file until all have been read through. A pipe cannot be read twice,
// and an export's lists are not in the order in which they must be merged.
#pragma once

#include "db/export_reader.hpp"

namespace clsweep {

class Staging {
 public:
  Staging();

  // Throws as read_export() does.
  void add(const std::string& name, ByteSource source);
  // List by list, for an Intake.
  void each_record(const std::function<void(AnyRecord)>& visit) const;

 private:
  sqlite::Connection file_ = sqlite::Connection::temporary();
};

}  // namespace clsweep
