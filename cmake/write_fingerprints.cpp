// Writes the source of built_fingerprints() to the file that its argument names.
#include <fstream>
#include <iostream>

#include "kernels/fingerprint.hpp"
#include "kernels/versions.hpp"

const char* clsweep::built_fingerprints() { return ""; }

int main(int argc, char** argv) try {
  if (argc != 2) throw std::runtime_error("name the file to write");
  clsweep::Versions all;
  for (const auto& family : clsweep::built_in_families())
    all[family->name()] = clsweep::fingerprint_of(*family);
  std::ofstream out(argv[1]);
  out << "namespace clsweep { const char* built_fingerprints() { return \""
      << clsweep::to_string(all) << "\"; } }\n";
  return out.flush() ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
