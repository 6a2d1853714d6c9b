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

// These three take a state beside a face whose own field is `normal`.
TUMULT_INLINE Real fast_speed(const MagneticState& state, Real normal) {
  constexpr auto least = static_cast<Real>(max<double>(real_tiny, 1e-280));
  const Real across = dot(state.field, state.field), square = normal * normal + across,
             modulus = state.bulk.modulus, lead = modulus - square;
  const Real spread = square_root(max(lead * lead + 4 * modulus * across, least));
  return square_root(0.5_r * ((modulus + square) + spread) * reciprocal(state.bulk.density));
}
TUMULT_INLINE Real normal_stress(const MagneticState& state, Real normal) {
  return state.bulk.pressure + 0.5_r * (dot(state.field, state.field) - normal * normal);
}
TUMULT_INLINE Real total_energy(const MagneticState& state, Real normal) {
  return state.bulk.energy + 0.5_r * (state.bulk.density * dot(state.velocity, state.velocity) +
                                      (normal * normal + dot(state.field, state.field)));
}

// HLLD (Miyoshi and Kusano 2005) comes in three steps, so that a CPU can overlap the long chains of
// several faces. The first is the contact of flux_hllc, with the fast speed and the normal stress
// of the field. Terms are paired in the same way.
struct Fan {
  Real low, high, contact;  // speeds
  Real stress;              // at the contact
};

template <int axis>
TUMULT_INLINE Fan fan_of(const MagneticState& l, const MagneticState& r, Real normal) {
  const Real u_l = l.velocity[axis], u_r = r.velocity[axis];
  const Real c_l = fast_speed(l, normal), c_r = fast_speed(r, normal);
  const Real p_l = normal_stress(l, normal), p_r = normal_stress(r, normal);
  const Real s_l = min(u_l - c_l, u_r - c_r), s_r = max(u_l + c_l, u_r + c_r);
  const Real m_l = l.bulk.density * (s_l - u_l), m_r = r.bulk.density * (s_r - u_r);
  const Real half_jump = 0.5_r * (m_l + m_r), inverse = reciprocal(m_r - m_l);
  const Real drop = p_l - p_r, parting = u_r - u_l;
  const Real impedance = (max(-m_l, m_r) * inverse) * min(-m_l, m_r);
  return {s_l, s_r, 0.5_r * (u_l + u_r) + (drop + half_jump * parting) * inverse,
          0.5_r * (p_l + p_r) + ((half_jump * inverse) * drop - impedance * parting)};
}

// The state between a fast wave and its rotation.
struct BehindFastWave {
  Real inverse_gap;  // from the contact's speed to the wave's
  Real root;         // of the density
  Tangential v, field;
};

// The jumps divide by a term that vanishes where the two waves meet, and HLLD is singular there.
// Bounding it keeps the field's growth below five times, which no wave apart from those reaches.
template <int axis>
TUMULT_INLINE BehindFastWave behind_fast_wave(const MagneticState& ahead, Real normal, Real speed,
                                              Real contact) {
  const Real m = ahead.bulk.density * (speed - ahead.velocity[axis]),
             kick = contact - ahead.velocity[axis], push = m * kick,
             stiffness = m * (speed - contact), inverse_gap = reciprocal(speed - contact);
  const Real inverse = reciprocal(
      max(stiffness - normal * normal, 0.25_r * abs(push) + 16 * real_epsilon * abs(stiffness)));
  return {inverse_gap, square_root(abs(m * inverse_gap)),
          Tangential::of<axis>(ahead.velocity) - (normal * kick * inverse) * ahead.field,
          ahead.field + (push * inverse) * ahead.field};
}

template <int axis>
TUMULT_INLINE MagneticFlux flux_hlld(const MagneticState& l, const MagneticState& r, Real normal,
                                     const Fan& fan, const BehindFastWave& a,
                                     const BehindFastWave& b) {
  const Real sign = copysign(1.0_r, normal), inverse_roots = reciprocal(a.root + b.root);
  const Tangential inner_v =
                       inverse_roots * ((a.root * a.v + b.root * b.v) + sign * (b.field - a.field)),
                   inner_field = inverse_roots * ((a.root * b.field + b.root * a.field) +
                                                  (sign * (a.root * b.root)) * (b.v - a.v));

  const Real contact = fan.contact;
  const bool from_left = contact >= 0;
  const auto upwind = [from_left](Real x, Real y) { return from_left ? x : y; };
  const MagneticState side{
      {upwind(l.bulk.density, r.bulk.density), upwind(l.bulk.energy, r.bulk.energy),
       upwind(l.bulk.pressure, r.bulk.pressure), 0},
      {upwind(l.velocity.x, r.velocity.x), upwind(l.velocity.y, r.velocity.y),
       upwind(l.velocity.z, r.velocity.z)},
      chosen(from_left, l.field, r.field)};
  const Real u = side.velocity[axis], stress = normal_stress(side, normal);
  const Tangential v = Tangential::of<axis>(side.velocity), outer_v = chosen(from_left, a.v, b.v),
                   outer_field = chosen(from_left, a.field, b.field);
  const Real root = upwind(-a.root, b.root), inverse_gap = upwind(a.inverse_gap, b.inverse_gap);

  const Real ahead = upwind(fan.low, -fan.high);
  const bool supersonic = ahead >= 0, rotated = min(abs(normal) - abs(contact * root), -ahead) > 0;
  const Real u_face = supersonic ? u : contact, stress_face = supersonic ? stress : fan.stress;
  const Tangential v_face = chosen(supersonic, v, chosen(rotated, inner_v, outer_v)),
                   field_face =
                       chosen(supersonic, side.field, chosen(rotated, inner_field, outer_field));
  const Real ratio = supersonic ? 0 : contact * inverse_gap, work = stress_face * u_face;
  const Real transport = supersonic ? u : ratio * (upwind(fan.low, fan.high) - u);
  const Real mass = transport * side.bulk.density;
  const Real outer = dot(outer_v, outer_field), on_face = dot(v_face, field_face);
  const Real rotation = rotated ? contact * (sign * root) * (outer - on_face) : 0;
  return {
      transport, mass,
      (mass * v_face - normal * field_face).template with_normal<axis>(mass * u_face + stress_face),
      (transport * total_energy(side, normal) + rotation) +
          ((work - normal * on_face) +
           ratio * ((work - stress * u) + normal * (dot(v, side.field) - outer))),
      u_face * field_face - normal * v_face};
}

// HLLE, or if it is `central` the local Lax-Friedrichs flux. Neither has a contact for materials to
// ride.
template <int axis>
TUMULT_INLINE MagneticFlux flux_hlle(const MagneticState& left, const MagneticState& right,
                                     Real normal, bool central) {
  const Fan fan = fan_of<axis>(left, right, normal);
  const Real down = max(-fan.low, 0.0_r), up = max(fan.high, 0.0_r),
             most = central ? max(down, up) : 0;
  const Real s_l = -max(down, most), s_r = max(up, most), inverse = reciprocal(s_r - s_l);
  // A side's flux through the far edge of the fan.
  const auto part = [&](const MagneticState& side, Real speed, Real weight) {
    const Tangential v = Tangential::of<axis>(side.velocity);
    const Real u = side.velocity[axis], through = weight * (u - speed),
               mass = through * side.bulk.density, pull = weight * normal,
               push = weight * normal_stress(side, normal);
    return MagneticFlux{
        0, mass, (mass * v - pull * side.field).template with_normal<axis>(mass * u + push),
        through * total_energy(side, normal) + (push * u - pull * dot(v, side.field)),
        through * side.field - pull * v};
  };
  const MagneticFlux a = part(left, s_l, s_r * inverse), b = part(right, s_r, -s_l * inverse);
  return {0, a.mass + b.mass, a.momentum + b.momentum, a.energy + b.energy, a.field + b.field};
}

}  // namespace tumult
