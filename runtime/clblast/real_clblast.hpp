// Calls to the CLBlast that the drop-in stands in front of.
#pragma once

#include <atomic>

#include "runtime/clblast/codes.hpp"

namespace clsweep::drop_in {

// CLBlast's function of the same name as our exported one, or null. Logs which it is.
void* real_function(const void* ours);

// Gives kNotImplemented where there is no CLBlast.
template <auto entry, typename... Arguments>
clblast::StatusCode pass_on(Arguments&&... arguments) {
  static std::atomic<decltype(entry)> theirs;
  if (theirs == nullptr)
    theirs = reinterpret_cast<decltype(entry)>(real_function(reinterpret_cast<const void*>(entry)));
  return theirs == nullptr ? clblast::StatusCode::not_implemented : theirs.load()(arguments...);
}

}  // namespace clsweep::drop_in
