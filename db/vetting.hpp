// Checks what other machines send, before it is stored.
#pragma once

#include "db/exchange.hpp"
#include "kernels/family.hpp"

namespace clsweep {

// Throws an InputError unless the families can reckon with this description.
void require_plausible(const Device& device);

class Vetter {
 public:
  // What becomes of a record whose family, kernel source or problem this release does not know.
  enum class Unknown : std::uint8_t { refused, passed };

  Vetter(const std::vector<Device>& targets, const Families& families, Unknown unknown)
      : targets_(targets), families_(families), unknown_(unknown) {}

  // Each throws an InputError if the record is malformed, or if its config is not in its family's
  // space for its problem on its target. The problem is put in its printed form.
  void check(Trial& trial);
  void check(Winner& winner);
  void check(const StoredComparison& comparison);
  void check(StoredRange& range);

  [[nodiscard]] bool was_of_other_kernel() const { return of_other_kernel_; }

 private:
  // Whether it could be judged.
  bool check(Subject& subject);

  const std::vector<Device>& targets_;
  const Families& families_;
  Unknown unknown_;
  bool of_other_kernel_ = false;
  std::tuple<std::string, std::string, const Family*> key_;
  Answer answer_;
  std::string printed_;
  std::string kind_;
};

// As far as the built-in families can tell.
bool is_sound(Winner winner, const Device& device);

struct Rejection {
  std::string reason;    // names the record
  bool of_other_kernel;  // its family's source is not this release's, so its space may not be
};

// Removes each record that a daemon does not take.
std::vector<Rejection> remove_unsound(Export& contents, const Families& families);

}  // namespace clsweep
