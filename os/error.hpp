#pragma once

#include <stdexcept>

namespace clsweep {

// The user's input is at fault, as opposed to work that failed: exit status 2, or HTTP 400.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace clsweep
