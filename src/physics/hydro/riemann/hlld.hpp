// The Riemann problem of the mixture in a magnetic field.
#pragma once

#include "physics/hydro/riemann/hllc.hpp"

namespace tumult {

// The components of a vector along a face: on the next axis, and on the last.
struct Tangential {
  Real next, last;

  template <int axis>
  TUMULT_INLINE static Tangential of(const Real3& vector) {
    return {vector[(axis + 1) % 3], vector[(axis + 2) % 3]};
  }
  template <int axis>
  TUMULT_INLINE Real3 with_normal(Real normal) const {
    return axis == 0   ? Real3{normal, next, last}
           : axis == 1 ? Real3{last, normal, next}
                       : Real3{next, last, normal};
  }

  friend TUMULT_INLINE Tangential operator+(const Tangential& a, const Tangential& b) {
    return {a.next + b.next, a.last + b.last};
  }
  friend TUMULT_INLINE Tangential operator-(const Tangential& a, const Tangential& b) {
    return {a.next - b.next, a.last - b.last};
  }
  friend TUMULT_INLINE Tangential operator*(Real s, const Tangential& a) {
    return {s * a.next, s * a.last};
  }
  friend TUMULT_INLINE Real dot(const Tangential& a, const Tangential& b) {
    return a.next * b.next + a.last * b.last;
  }
  friend TUMULT_INLINE Tangential chosen(bool first, const Tangential& a, const Tangential& b) {
    return {first ? a.next : b.next, first ? a.last : b.last};
  }
};

struct MagneticState {
  Bulk bulk;
  Real3 velocity;
  Tangential field;
};

struct MagneticFlux {
  Real transport, mass;  // as in a FaceFlux
  Real3 momentum;
  Real energy;  // that of the field included
  Tangential field;
};

// One side of a face whose own field is `normal`.
template <int axis>
struct MagneticSide {
  TUMULT_INLINE MagneticSide(const MagneticState& state, Real normal)
      : u(state.velocity[axis]), v(Tangential::of<axis>(state.velocity)) {
    constexpr auto least = static_cast<Real>(max<double>(real_tiny, 1e-280));
    const Real across = dot(state.field, state.field), square = normal * normal + across,
               modulus = state.bulk.modulus, lead = modulus - square;
    const Real spread = square_root(max(lead * lead + 4 * modulus * across, least));
    fast = square_root(0.5_r * ((modulus + square) + spread) * reciprocal(state.bulk.density));
    stress = state.bulk.pressure + 0.5_r * (across - normal * normal);
    energy = state.bulk.energy +
             0.5_r * (state.bulk.density * dot(state.velocity, state.velocity) + square);
  }

  Real u;
  Tangential v;
  Real fast, stress, energy;
};

// The state between a fast wave and its rotation.
struct BehindFastWave {
  // The jumps divide by a term that vanishes where the two waves meet, and HLLD is singular there.
  // Bounding it keeps the field's growth below five times, which no wave apart from those reaches.
  template <int axis>
  TUMULT_INLINE BehindFastWave(const MagneticSide<axis>& side, const Tangential& ahead, Real normal,
                               Real m, Real speed, Real contact)
      : inverse_gap(reciprocal(speed - contact)), root(square_root(abs(m * inverse_gap))) {
    const Real kick = contact - side.u, push = m * kick, stiffness = m * (speed - contact);
    const Real inverse = reciprocal(
        max(stiffness - normal * normal, 0.25_r * abs(push) + 16 * real_epsilon * abs(stiffness)));
    v = side.v - (normal * kick * inverse) * ahead;
    field = ahead + (push * inverse) * ahead;
  }

  Real inverse_gap, root;  // the second is that of the density
  Tangential v, field;
};

// HLLD (Miyoshi and Kusano 2005). Its contact is that of flux_hllc, with the fast speed and the
// normal stress of the field, and its terms are paired in the same way.
template <int axis>
TUMULT_INLINE MagneticFlux flux_hlld(const MagneticState& left, const MagneticState& right,
                                     Real normal) {
  const MagneticSide<axis> l(left, normal), r(right, normal);
  const Real s_l = min(l.u - l.fast, r.u - r.fast), s_r = max(l.u + l.fast, r.u + r.fast);
  const Real m_l = left.bulk.density * (s_l - l.u), m_r = right.bulk.density * (s_r - r.u);
  const Real half_jump = 0.5_r * (m_l + m_r), inverse = reciprocal(m_r - m_l);
  const Real drop = l.stress - r.stress, parting = r.u - l.u;
  const Real contact = 0.5_r * (l.u + r.u) + (drop + half_jump * parting) * inverse;
  const Real impedance = (max(-m_l, m_r) * inverse) * min(-m_l, m_r);
  const Real star =
      0.5_r * (l.stress + r.stress) + ((half_jump * inverse) * drop - impedance * parting);

  const BehindFastWave a(l, left.field, normal, m_l, s_l, contact),
      b(r, right.field, normal, m_r, s_r, contact);
  const Real sign = copysign(1.0_r, normal), inverse_roots = reciprocal(a.root + b.root);
  const Tangential inner_v =
                       inverse_roots * ((a.root * a.v + b.root * b.v) + sign * (b.field - a.field)),
                   inner_field = inverse_roots * ((a.root * b.field + b.root * a.field) +
                                                  (sign * (a.root * b.root)) * (b.v - a.v));

  const bool from_left = contact >= 0;
  const auto upwind = [from_left](Real x, Real y) { return from_left ? x : y; };
  const Real u = upwind(l.u, r.u), stress = upwind(l.stress, r.stress);
  const Tangential v = chosen(from_left, l.v, r.v),
                   field = chosen(from_left, left.field, right.field),
                   outer_v = chosen(from_left, a.v, b.v),
                   outer_field = chosen(from_left, a.field, b.field);
  const Real root = upwind(-a.root, b.root), inverse_gap = upwind(a.inverse_gap, b.inverse_gap);

  const Real ahead = upwind(s_l, -s_r);
  const bool supersonic = ahead >= 0, rotated = min(abs(normal) - abs(contact * root), -ahead) > 0;
  const Real u_face = supersonic ? u : contact, stress_face = supersonic ? stress : star;
  const Tangential v_face = chosen(supersonic, v, chosen(rotated, inner_v, outer_v)),
                   field_face =
                       chosen(supersonic, field, chosen(rotated, inner_field, outer_field));
  const Real ratio = supersonic ? 0 : contact * inverse_gap, work = stress_face * u_face;
  const Real transport = supersonic ? u : ratio * (upwind(s_l, s_r) - u);
  const Real mass = transport * upwind(left.bulk.density, right.bulk.density);
  const Real outer = dot(outer_v, outer_field), on_face = dot(v_face, field_face);
  const Real rotation = rotated ? contact * (sign * root) * (outer - on_face) : 0;
  return {
      transport, mass,
      (mass * v_face - normal * field_face).template with_normal<axis>(mass * u_face + stress_face),
      (transport * upwind(l.energy, r.energy) + rotation) +
          ((work - normal * on_face) +
           ratio * ((work - stress * u) + normal * (dot(v, field) - outer))),
      u_face * field_face - normal * v_face};
}

// HLLE, or if it is `central` the local Lax-Friedrichs flux. Neither has a contact for materials to
// ride.
template <int axis>
TUMULT_INLINE MagneticFlux flux_hlle(const MagneticState& left, const MagneticState& right,
                                     Real normal, bool central) {
  const MagneticSide<axis> l(left, normal), r(right, normal);
  const Real down = max(max(l.fast - l.u, r.fast - r.u), 0.0_r),
             up = max(max(l.fast + l.u, r.fast + r.u), 0.0_r), most = central ? max(down, up) : 0;
  const Real s_l = -max(down, most), s_r = max(up, most), inverse = reciprocal(s_r - s_l);
  // A side's flux through the far edge of the fan.
  const auto part = [&](const MagneticState& state, const MagneticSide<axis>& side, Real speed,
                        Real weight) {
    const Real through = weight * (side.u - speed), mass = through * state.bulk.density,
               pull = weight * normal, push = weight * side.stress;
    return MagneticFlux{
        0, mass,
        (mass * side.v - pull * state.field).template with_normal<axis>(mass * side.u + push),
        through * side.energy + (push * side.u - pull * dot(side.v, state.field)),
        through * state.field - pull * side.v};
  };
  const MagneticFlux a = part(left, l, s_l, s_r * inverse), b = part(right, r, s_r, -s_l * inverse);
  return {0, a.mass + b.mass, a.momentum + b.momentum, a.energy + b.energy, a.field + b.field};
}

}  // namespace tumult
