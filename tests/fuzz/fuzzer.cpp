// For libFuzzer. The first argument is the corpus's folder, and its name says what to fuzz.
#include <fstream>

#include "tests/fuzz/properties.hpp"

namespace {

using namespace clsweep;

bool fuzzes_problems = false;

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*count*/, char*** arguments) {
  const fs::path corpus = (*arguments)[1];
  fuzzes_problems = contains(corpus.string(), "problems");
  for (const std::string& seed : fuzzes_problems ? fuzz::problem_seeds() : fuzz::request_seeds()) {
    std::ofstream(corpus / hash_of(seed), std::ios::binary) << seed;
  }
  return 0;
}

extern "C" std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t room);

// libFuzzer's own changes seldom make a number that is both well formed and extreme.
extern "C" std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t room,
                                               unsigned seed) {
  if (size == 0 || seed % 4 == 0) return LLVMFuzzerMutate(data, size, room);
  std::mt19937 random(seed);
  return fuzz::mutated({data, size}, random).copy(data, room);
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  if (fuzzes_problems) {
    fuzz::check_problem({data, size});
    return 0;
  }
  // A daemon keeps a target's first description, so a fresh one must come often.
  static std::optional<fuzz::Daemon> daemon;
  static int writes = 0;
  if (!daemon || writes > 3) {
    daemon.emplace();
    writes = 0;
  }
  const unsigned status = daemon->check_request({data, size});
  if (status >= 200 && status < 300 && data[0] == 'P') ++writes;
  return 0;
}
