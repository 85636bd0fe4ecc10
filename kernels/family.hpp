#pragma once

#include <initializer_list>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "kernels/call.hpp"
#include "kernels/plan.hpp"
#include "kernels/space.hpp"

namespace clsweep {

// Why a family, or one of its configs, cannot serve.
class Declined : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// What a family expects of itself, before anything is measured. It orders the defaults.
enum class Promise : std::uint8_t { last_resort, poor, fair, good, excellent };

struct Offer {
  Space space;
  Config default_config;
  Promise promise;
  // FIXED=1 gains about a hundredth here, and gives each problem programs of its own.
  bool fixing_gains_little = false;

  // Another version's config, with the defaults of the parameters that it lacks.
  [[nodiscard]] Config completed(Config config) const {
    config.insert(default_config.begin(), default_config.end());
    return config;
  }
  // The same, and without those that this space lacks.
  [[nodiscard]] Config fitted(Config config) const {
    std::erase_if(config, [&](const auto& entry) { return !default_config.contains(entry.first); });
    return completed(std::move(config));
  }
};

// What a family's kernels are given. A user's own may take less than the built-in ones.
struct Conventions {
  bool takes_alpha = true;
  bool takes_beta = true;
  bool offsets_are_bound = true;  // at each call; or else the plan holds them

  bool operator==(const Conventions&) const = default;
};

using Answer = std::variant<Offer, Declined>;

// One algorithm. Its functions are pure, and make no OpenCL call.
class Family {
 public:
  explicit Family(std::string name) : name_(std::move(name)) {}
  Family(const Family&) = delete;
  Family& operator=(const Family&) = delete;
  virtual ~Family() = default;

  [[nodiscard]] const std::string& name() const { return name_; }
  // Names the version of its kernels. See kernels/versions.hpp.
  [[nodiscard]] const std::string& hash() const;
  // Whether a winner under that other hash is still a good guess on the target where it passed.
  [[nodiscard]] bool inherits_from(std::string_view other_hash) const;

  // One that is not comes from a user's file, and libclsweep cannot run it.
  [[nodiscard]] virtual bool built_in() const { return true; }
  // All of such a family, so that a worker runs what the tuner read however the files change.
  [[nodiscard]] virtual std::string bundle() const { return ""; }
  [[nodiscard]] virtual Conventions conventions() const { return {}; }
  // A family that is not portable serves only targets on which it has passed its checks.
  [[nodiscard]] virtual bool portable() const { return true; }

  // For one that stands for another release's, whose space may differ: the family of this release.
  [[nodiscard]] virtual const Family& ours() const { return *this; }
  [[nodiscard]] bool foreign() const { return &ours() != this; }

  // Whether it adds up the very products of the definition. Those that do not have a wider
  // tolerance.
  [[nodiscard]] virtual bool sums_directly() const { return true; }

  [[nodiscard]] virtual Answer offer(const Problem& problem, const Device& device) const = 0;

  // Throws Declined if the config is not in the space, or cannot serve this call.
  [[nodiscard]] Plan plan(const Problem& problem, const Call& call, const Device& device,
                          const Config& config) const;

 protected:
  struct Identity {
    std::string name;
    std::string hash;
  };
  explicit Family(Identity identity)
      : name_(std::move(identity.name)), hash_(std::move(identity.hash)) {}

 private:
  [[nodiscard]] virtual Plan make_plan(const Problem& problem, const Call& call,
                                       const Device& device, const Config& config) const = 0;

  std::string name_;
  mutable std::once_flag hashed_;
  mutable std::string hash_;  // unless it is given, it is worked out when first wanted
};

using Families = std::vector<std::shared_ptr<const Family>>;

const Families& built_in_families();
Families with_built_in(const Families& own);

// Null if there is none of that name.
const Family* find_family(const Families& families, std::string_view name);

// By its name, or by the part of that before a hyphen, such as "winograd".
bool goes_by(std::string_view family, std::string_view name);

struct FamilyOffer {
  const Family* family;
  Offer offer;
};

// A family of one operation, which declines the others.
template <Operation Op>
class FamilyOf : public Family {
 public:
  using Family::Family;

  [[nodiscard]] Answer offer(const Problem& problem, const Device& device) const final {
    const auto* own = std::get_if<Op>(&problem);
    if (own == nullptr) return Declined("it is for another operation");
    return offer_for(*own, device);
  }

 private:
  [[nodiscard]] virtual Answer offer_for(const Op& problem, const Device& device) const = 0;
  [[nodiscard]] virtual Plan plan_for(const Op& problem, const Call& call, const Device& device,
                                      const Config& config) const = 0;

  [[nodiscard]] Plan make_plan(const Problem& problem, const Call& call, const Device& device,
                               const Config& config) const final {
    return plan_for(std::get<Op>(problem), call, device, config);
  }
};

// The families that do not decline, the most promising first.
std::vector<FamilyOffer> offers_for(const Families& families, const Problem& problem,
                                    const Device& device);

}  // namespace clsweep
