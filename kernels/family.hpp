#pragma once

#include <initializer_list>
#include <memory>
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
};

// What a family's kernels are given. A user's own may take less than the built-in ones.
struct Conventions {
  bool takes_alpha = true;
  bool takes_beta = true;
  bool offsets_are_bound = true;  // at each call; or else the plan holds them

  bool operator==(const Conventions&) const = default;
};

using Answer = std::variant<Offer, Declined>;

// Embedded OpenCL C files, by their paths under kernels/.
using Files = std::vector<std::string_view>;
std::string joined(const Files& files);

// One algorithm. Its functions are pure, and make no OpenCL call.
class Family {
 public:
  // Its hash is that of `files`, which are all that its programs are made from.
  Family(std::string name, const Files& files);
  Family(const Family&) = delete;
  Family& operator=(const Family&) = delete;
  virtual ~Family() = default;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const std::string& hash() const { return hash_; }

  // One that is not comes from a user's file, and libclsweep cannot run it.
  [[nodiscard]] virtual bool built_in() const { return true; }
  // All of such a family, so that a worker runs what the tuner read however the files change.
  [[nodiscard]] virtual std::string bundle() const { return ""; }
  [[nodiscard]] virtual Conventions conventions() const { return {}; }
  // A family that is not portable serves only targets on which it has passed its checks.
  [[nodiscard]] virtual bool portable() const { return true; }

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
  std::string hash_;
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

// A family of one operation, which declines the other.
template <typename Operation>
class FamilyOf : public Family {
 public:
  using Family::Family;

  [[nodiscard]] Answer offer(const Problem& problem, const Device& device) const final {
    const auto* own = std::get_if<Operation>(&problem);
    if (own == nullptr) return Declined("it is for another operation");
    return offer_for(*own, device);
  }

 private:
  [[nodiscard]] virtual Answer offer_for(const Operation& problem, const Device& device) const = 0;
  [[nodiscard]] virtual Plan plan_for(const Operation& problem, const Call& call,
                                      const Device& device, const Config& config) const = 0;

  [[nodiscard]] Plan make_plan(const Problem& problem, const Call& call, const Device& device,
                               const Config& config) const final {
    return plan_for(std::get<Operation>(problem), call, device, config);
  }
};

// The families that do not decline, the most promising first.
std::vector<FamilyOffer> offers_for(const Families& families, const Problem& problem,
                                    const Device& device);

// The text of a file under kernels/, by its path from there.
std::string_view kernel_file(std::string_view path);

}  // namespace clsweep
