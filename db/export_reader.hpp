// Reads an export of any size, a record at a time.
#pragma once

#include "db/exchange.hpp"
#include "wire/json_stream.hpp"

namespace clsweep {

// Visits the records in the file's order, each with its JSON. Only when this returns are they known
// to be a whole export. An InputError names the file, the line, the record and the field.
void read_export(const std::string& name, ByteSource source,
                 const std::function<void(AnyRecord&, const std::string& text)>& visit);

// Its targets, its winners, and those of its trials that failed.
Export read_brief_export(const std::string& name, ByteSource source);

}  // namespace clsweep
