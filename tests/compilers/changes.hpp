#pragma once

#include <span>

#include "kernels/space.hpp"

namespace clsweep {

// Each change is a word NAME=VALUE.
inline Config changed(Config config, std::span<const std::string> changes) {
  for (const std::string& change : changes) {
    const std::size_t sign = change.find('=');
    config[change.substr(0, sign)] = std::stoi(change.substr(sign + 1));
  }
  return config;
}

}  // namespace clsweep
