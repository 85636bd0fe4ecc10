#pragma once

#include <initializer_list>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "kernels/call.hpp"
#include "kernels/offer.hpp"
#include "kernels/plan.hpp"

namespace clsweep {

// What a family's kernels are given. A user's own may take less than the built-in ones.
struct Conventions {
  bool takes_alpha = true;
  bool takes_beta = true;
  bool offsets_are_bound = true;  // at each call; or else the plan holds them

  bool operator==(const Conventions&) const = default;
};

// Makes the lasting copy of a constant operand. The plan's scratch buffer, or its one image, is
// that copy.
struct Preparation {
  Plan plan;
  Call call;  // the same call, reading the copy
  Type type;  // of the copy's elements
};

Preparation copy_as_given(const Problem& problem, const Call& call, const Device& device);

// When configs of a family that nobody has checked on a target may serve there.
enum class Trust : std::uint8_t { winners_only, once_proved, always };

// Set to 0, it keeps the families that are not portable from being defaults.
inline constexpr const char* matrix_defaults_variable = "CLSWEEP_MATRIX_DEFAULTS";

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
  // The winners of a family that is not portable serve only the target on which they passed.
  [[nodiscard]] virtual bool portable() const { return true; }
  [[nodiscard]] virtual Trust trust_on(const Device& /*device*/) const {
    return portable() ? Trust::always : Trust::winners_only;
  }

  // For one that stands for another release's, whose space may differ: the family of this release.
  [[nodiscard]] virtual const Family& ours() const { return *this; }
  [[nodiscard]] bool foreign() const { return &ours() != this; }

  // Whether it adds up the very products of the definition. Those that do not have a wider
  // tolerance.
  [[nodiscard]] virtual bool sums_directly() const { return true; }

  [[nodiscard]] Answer offer(const Problem& problem, const Device& device) const;

  // Throws Declined if the config is not in the space, or cannot serve this call.
  [[nodiscard]] Plan plan(const Problem& problem, const Call& call, const Device& device,
                          const Config& config) const;

  // How the config wants the problem's constant operand. Others that want the same share its copy.
  [[nodiscard]] PreparedAs prepared_as(const Problem& problem, const Config& config) const;
  // Nothing if the call has no operand to prepare. Throws Declined as plan() does.
  [[nodiscard]] std::optional<Preparation> preparation(const Problem& problem, const Call& call,
                                                       const Device& device,
                                                       const Config& config) const;

 protected:
  struct Identity {
    std::string name;
    std::string hash;
  };
  explicit Family(Identity identity)
      : name_(std::move(identity.name)), hash_(std::move(identity.hash)) {}

 private:
  [[nodiscard]] virtual Answer make_offer(const Problem& problem, const Device& device) const = 0;
  [[nodiscard]] virtual Plan make_plan(const Problem& problem, const Call& call,
                                       const Device& device, const Config& config) const = 0;
  // Every family reads a copy that lies as the operand was given. These three are for other kinds.
  [[nodiscard]] virtual PreparedAs wanted_copy(const Problem& /*problem*/,
                                               const Config& /*config*/) const {
    return PreparedAs::given;
  }
  [[nodiscard]] virtual bool reads(PreparedAs /*copy*/) const { return false; }
  [[nodiscard]] virtual Preparation make_copy(const Problem& problem, const Call& call,
                                              const Device& device, PreparedAs /*copy*/) const {
    return copy_as_given(problem, call, device);
  }

  // These throw Declined.
  void require_in_space(const Problem& problem, const Device& device, const Config& config) const;
  void finish(Plan& plan, const Call& limits, const Device& device) const;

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

// Whether its configs may serve unchecked. `proved` says that it has passed on this target.
bool may_be_default(const Family& family, const Device& device, bool proved);

// A family of one operation, which declines the others.
template <Operation Op>
class FamilyOf : public Family {
 public:
  using Family::Family;

 private:
  [[nodiscard]] virtual Answer offer_for(const Op& problem, const Device& device) const = 0;
  [[nodiscard]] virtual Plan plan_for(const Op& problem, const Call& call, const Device& device,
                                      const Config& config) const = 0;

  [[nodiscard]] virtual PreparedAs copy_wanted_for(const Op& /*problem*/,
                                                   const Config& /*config*/) const {
    return PreparedAs::given;
  }
  [[nodiscard]] virtual Preparation copy_for(const Op& problem, const Call& call,
                                             const Device& device, PreparedAs /*copy*/) const {
    return copy_as_given(problem, call, device);
  }

  [[nodiscard]] PreparedAs wanted_copy(const Problem& problem, const Config& config) const final {
    const auto* own = std::get_if<Op>(&problem);
    return own == nullptr ? PreparedAs::nothing : copy_wanted_for(*own, config);
  }

  [[nodiscard]] Preparation make_copy(const Problem& problem, const Call& call,
                                      const Device& device, PreparedAs copy) const final {
    return copy_for(std::get<Op>(problem), call, device, copy);
  }

  [[nodiscard]] Answer make_offer(const Problem& problem, const Device& device) const final {
    const auto* own = std::get_if<Op>(&problem);
    if (own == nullptr) return Declined("it is for another operation");
    return offer_for(*own, device);
  }

  [[nodiscard]] Plan make_plan(const Problem& problem, const Call& call, const Device& device,
                               const Config& config) const final {
    return plan_for(std::get<Op>(problem), call, device, config);
  }
};

// The families that do not decline, by the estimates of their defaults, and the last resort last.
std::vector<FamilyOffer> offers_for(const Families& families, const Problem& problem,
                                    const Device& device);

}  // namespace clsweep
