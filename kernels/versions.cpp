#include "kernels/versions.hpp"

#include <fmt/core.h>

#include "os/error.hpp"

namespace clsweep {
namespace {

struct FirstVersion {
  std::string_view family;
  std::string_view hash;
};

constexpr auto first_versions = std::to_array<FirstVersion>({
    {"wgmma", "05778b8d70f723c5"},
    {"mma", "4da2d6e010d36241"},
    {"tiled", "3230173ac69002f8"},
    {"cpu", "0ad84f9c20e6ddcc"},
    {"skinny", "acf98332c457dfe1"},
    {"registers", "0d3fa6f2407e3f66"},
    {"subgroup", "98fbaecdd65e3782"},
    {"plain", "fe2e5aef3c70e06e"},
    {"depthwise-cpu", "65167bd138c9a12f"},
    {"depthwise", "a283f386ca6fad28"},
    {"pointwise-wgmma", "05778b8d70f723c5"},
    {"implicit-mma", "93ef0218067022e3"},
    {"implicit-tiled", "3af15f56bbf0bcfb"},
    {"implicit-cpu", "07e088eb33b2dc49"},
    {"implicit-registers", "09409c71d4b6da51"},
    {"pointwise-mma", "4da2d6e010d36241"},
    {"pointwise-tiled", "3230173ac69002f8"},
    {"pointwise-cpu", "0ad84f9c20e6ddcc"},
    {"winograd-tiled", "838fe916de48c6d8"},
    {"winograd-cpu", "3c816304f9957e1d"},
    {"naive", "5e9752962813c643"},
});

// A core that is not portable is served only where it has passed its checks. Raise its number after
// a change that could fail on such a target, and its earlier winners will wait for a new sweep.
constexpr auto proofs = std::to_array<std::pair<std::string_view, int>>({
    {"mma", 0},
    {"wgmma", 1},
    {"qmma", 0},
    {"qwgmma", 0},
    {"subgroup", 0},
    {"wmma", 0},
    {"mfma", 0},
    {"xmx", 0},
});

class ForeignFamily final : public Family {
 public:
  ForeignFamily(std::shared_ptr<const Family> ours, std::string hash)
      : Family(Identity{ours->name(), std::move(hash)}), ours_(std::move(ours)) {}

  [[nodiscard]] const Family& ours() const override { return *ours_; }
  [[nodiscard]] bool portable() const override { return ours_->portable(); }
  [[nodiscard]] Trust trust_on(const Device& device) const override {
    return ours_->trust_on(device);
  }

 private:
  [[nodiscard]] Answer make_offer(const Problem& problem, const Device& device) const override {
    return ours_->offer(problem, device);
  }

  [[nodiscard]] Plan make_plan(const Problem& /*problem*/, const Call& /*call*/,
                               const Device& /*device*/, const Config& /*config*/) const override {
    throw Declined("its kernels are another release's");
  }

  std::shared_ptr<const Family> ours_;
};

}  // namespace

std::string version_of(const std::string& family, const std::string& fingerprint) {
  const std::string core = family.substr(family.find('-') + 1);
  for (const auto& [name, proof] : proofs) {
    if (name == core && proof > 0) return fmt::format("{}.{}", fingerprint, proof);
  }
  return fingerprint;
}

std::string_view proof_in(std::string_view hash) {
  return hash.substr(std::min(hash.find('.'), hash.size()));
}

Versions versions_of(const Families& families) {
  Versions versions;
  for (const auto& family : families) {
    if (family->built_in()) versions[family->name()] = family->hash();
  }
  return versions;
}

bool first_release_runs(const Problem& problem) {
  return by_operation(
      problem,
      [](const Gemm& gemm) {
        return gemm.weights == Weights::none && gemm.scale == Bias::none && !gemm.half_sums &&
               gemm.out <= IntegerOutput::i8 && gemm.activation <= Activation::gelu;
      },
      [](const Conv& conv) {
        return conv.type != Type::tf32 && conv.activation <= Activation::gelu &&
               (conv.pass == Pass::forward || !has_epilogue(conv));
      });
}

const Versions& first_release() {
  static const Versions versions = [] {
    Versions all;
    for (const FirstVersion& first : first_versions) all.emplace(first.family, first.hash);
    return all;
  }();
  return versions;
}

std::string to_string(const Versions& versions) {
  std::string text;
  for (const auto& [family, hash] : versions)
    text += fmt::format("{}{}:{}", text.empty() ? "" : ",", family, hash);
  return text;
}

Versions parse_versions(std::string_view text) {
  Versions versions;
  while (!text.empty()) {
    const std::string_view item = text.substr(0, text.find(','));
    const std::size_t colon = item.find(':');
    if (colon == 0 || colon == std::string_view::npos || colon + 1 == item.size())
      throw InputError("'kernels' must be a list of FAMILY:HASH, separated by commas");
    versions.emplace(item.substr(0, colon), item.substr(colon + 1));
    text.remove_prefix(std::min(item.size() + 1, text.size()));
  }
  return versions;
}

Families as_in_release(const Families& families, const Versions& versions) {
  Families theirs;
  for (const auto& family : families) {
    const auto version = versions.find(family->name());
    if (!family->built_in() || (version != versions.end() && version->second == family->hash())) {
      theirs.push_back(family);
    } else if (version != versions.end()) {
      theirs.push_back(std::make_shared<ForeignFamily>(family, version->second));
    }
  }
  return theirs;
}

}  // namespace clsweep
