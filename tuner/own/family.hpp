#pragma once

#include "kernels/family.hpp"
#include "tuner/own/definition.hpp"

namespace clsweep::own {

// A family made from a user's file.
class OwnFamily final : public Family {
 public:
  // `code` is the one source text, or each module. Throws an InputError that names the key at
  // fault.
  OwnFamily(const json::value& file, std::vector<std::string> code);

  static std::shared_ptr<const Family> from_bundle(std::string_view text);

  [[nodiscard]] bool built_in() const override { return false; }
  [[nodiscard]] bool portable() const override { return false; }
  [[nodiscard]] std::string bundle() const override;
  [[nodiscard]] Conventions conventions() const override;

 private:
  [[nodiscard]] Answer make_offer(const Problem& problem, const Device& device) const override;
  [[nodiscard]] Plan make_plan(const Problem& problem, const Call& call, const Device& device,
                               const Config& config) const override;
  [[nodiscard]] std::optional<std::string> objection(const Problem& problem,
                                                     const Device& device) const;
  [[nodiscard]] Space space_for(const Values& given, const Device& device) const;
  [[nodiscard]] ProgramSource program_for(const Values& values) const;

  json::value file_;
  Definition definition_;
  std::vector<std::string> code_;
};

}  // namespace clsweep::own
