// Which stored failures keep a config from serving.
#pragma once

#include <set>

#include "db/store.hpp"
#include "kernels/family.hpp"

namespace clsweep {

// Those that hold for the config on this problem and device: of today's kernel, and of its other
// versions until a sweep clears them. Only a wrong result counts against a last resort.
std::vector<Trial> verdicts_against(const Store& store, const FamilyOffer& entry,
                                    const Device& device, const Problem& problem,
                                    const Config& config);

// Of the programs that a config runs on the problem. Empty if it cannot be planned.
std::set<std::string> program_keys(const Family& family, const Device& device,
                                   const Problem& problem, const Config& config);

// Whether any config of the family is withheld there at every size.
bool has_verdicts(const Store& store, const std::string& target, const std::string& family);

}  // namespace clsweep
