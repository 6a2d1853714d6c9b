// Giving ghost cells, which start as copies of a cell inside, a gradient of pressure.
#pragma once

#include "physics/common/closure_view.hpp"

namespace tumult {

// A strain of this size still leaves a gas's energy positive.
inline constexpr Real most_strain = 0.25_r;

// What a material adds to the pressure and the modulus of its cell. Gas in the cavities of a solid
// has none of the solid's tension, which would take more than all of its energy.
struct MechanicalPart {
  Real pressure, modulus;
};
TUMULT_INLINE MechanicalPart part_of(const ClosureView& view, int b, int id, const Int3& cell,
                                     const Mechanics& whole) {
  if (!view.relaxes) {
    const Real fraction = view.fraction(b, id)(cell);
    return {fraction * whole.pressure, fraction * whole.modulus};
  }
  const BlockView stored = view.mechanics(b, id);
  return {stored(cell, ClosedFields::pressure), stored(cell, ClosedFields::modulus)};
}

// Compresses a ghost along its isentrope, to first order. The portions come before the mechanics.
TUMULT_INLINE void squeeze(const ClosureView& view, const Pack& pack,
                           const StateVariables& variables, int b, const Int3& ghost,
                           const Mechanics& own, Real strain) {
  for (const StateVariable& variable : variables) {
    const FieldView& field = pack.view(variable.field);
    const Role role = variable.role;
    if (role == Role::fraction || role == Role::derived) continue;
    for (const int id : pack.ids_of(field, b)) {
      if (role == Role::mechanics) {
        field(b, id)(ghost, ClosedFields::pressure) +=
            strain * field(b, id)(ghost, ClosedFields::modulus);
        continue;
      }
      const Real pressure = role == Role::portion  ? part_of(view, b, id, ghost, own).pressure
                            : role == Role::energy ? own.pressure
                                                   : 0;
      for (int c = 0; c < field.components; ++c) {
        Real& value = field(b, id)(ghost, c);
        value += strain * (value + pressure);
      }
    }
  }
  if (view.has_state(b)) view.state(b)(ghost, ClosedFields::pressure) += strain * own.modulus;
}

}  // namespace tumult
