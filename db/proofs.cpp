#include "db/proofs.hpp"

#include "kernels/notation.hpp"

namespace clsweep {

bool is_trusted(const Store& store, const Device& device, const Family& family) {
  if (may_be_default(family, device, false)) return true;
  if (!may_be_default(family, device, true)) return false;
  // Families on one core share its proof.
  const std::string core = family.name().substr(family.name().find('-') + 1);
  bool proved = false;
  store.connection().query(
      "SELECT family_hash FROM trials "
      "WHERE target = ?1 AND problem = ?3 AND family = ?2 AND outcome = 'ok' AND checked "
      "UNION SELECT family_hash FROM winners "
      "WHERE target = ?1 AND general AND (family = ?2 OR family LIKE '%-' || ?2)",
      {device.target, core, to_string(proof_problem)},
      [&](const sqlite::Row& row) { proved = proved || family.inherits_from(row.text(0)); });
  return proved;
}

}  // namespace clsweep
