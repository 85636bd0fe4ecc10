#include "db/proofs.hpp"

#include <fmt/core.h>

#include "kernels/notation.hpp"

namespace clsweep {
namespace {

// Families on one core share its proofs.
std::string core_of(const Family& family) {
  return family.name().substr(family.name().find('-') + 1);
}

std::optional<Problem> proof_problem(const Family& family, const Device& device, Type type) {
  const Family* core = find_family(built_in_families(), core_of(family));
  if (core == nullptr) return std::nullopt;
  const auto takes = [&](const Gemm& problem) {
    return std::holds_alternative<Offer>(core->offer(problem, device));
  };
  const Gemm dense{.m = 272, .n = 304, .k = 320, .type = type, .b_transposed = true};
  if (takes(dense)) return dense;
  if (type != Type::f16 && type != Type::bf16) return std::nullopt;
  Gemm quantised{.m = 200, .n = 320, .k = 1024, .type = type, .b_transposed = true};
  quantised.weights = Weights::q4_k;
  for (const Constant constant : {Constant::none, Constant::b}) {
    quantised.constant = constant;
    if (takes(quantised)) return quantised;
  }
  return std::nullopt;
}

}  // namespace

std::vector<Problem> proof_problems(const Family& family, const Device& device) {
  std::vector<Problem> problems;
  for (const Type type : {Type::f16, Type::bf16, Type::tf32, Type::f64, Type::i8}) {
    if (const auto problem = proof_problem(family, device, type)) problems.push_back(*problem);
  }
  return problems;
}

bool is_trusted(const Store& store, const Device& device, const Family& family, Type type) {
  if (may_be_default(family, device, false)) return true;
  if (!may_be_default(family, device, true)) return false;
  const auto problem = proof_problem(family, device, type);
  if (!problem) return false;
  bool proved = false;
  store.connection().query(
      "SELECT family_hash FROM trials "
      "WHERE target = ?1 AND problem = ?3 AND family = ?2 AND outcome = 'ok' AND checked "
      "UNION SELECT family_hash FROM winners "
      "WHERE target = ?1 AND general AND (family = ?2 OR family LIKE '%-' || ?2) "
      "AND instr(problem || ' ', ?4)",
      {device.target, core_of(family), to_string(*problem),
       fmt::format(" type={} ", type_names[type])},
      [&](const sqlite::Row& row) { proved = proved || family.inherits_from(row.text(0)); });
  return proved;
}

bool is_trusted(const Store& store, const Device& device, const Family& family) {
  if (may_be_default(family, device, false)) return true;
  if (!may_be_default(family, device, true)) return false;
  const std::vector<Problem> problems = proof_problems(family, device);
  return !problems.empty() && std::ranges::all_of(problems, [&](const Problem& problem) {
    return is_trusted(store, device, family, type_of(problem));
  });
}

}  // namespace clsweep
