// A built-in family's hash names the version of its kernels. It is the family's fingerprint, with
// the number of its proof if that is not the first.
#pragma once

#include <map>

#include "kernels/family.hpp"

namespace clsweep {

// Kernels that generate what they did in the first release keep the hash that they had there.
std::string version_of(const std::string& family, const std::string& fingerprint);
std::string_view proof_in(std::string_view hash);

// The hashes of a release's built-in families, by their names.
using Versions = std::map<std::string, std::string>;

Versions versions_of(const Families& families);
// Its libraries do not say which they have.
const Versions& first_release();
// Whether it can run the problem, once that has lost the key const.
bool first_release_runs(const Problem& problem);

// As "tiled:HASH,plain:HASH". Parsing throws an InputError.
std::string to_string(const Versions& versions);
Versions parse_versions(std::string_view text);

// The families as a release with these versions has them, for choosing configs on its behalf.
// Users' own stay as they are.
Families as_in_release(const Families& families, const Versions& versions);

}  // namespace clsweep
