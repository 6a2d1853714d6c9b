// The Riemann solvers besides plain HLLC. All give the mirrored flux for the mirrored problem.
#pragma once

#include "physics/hydro/riemann/hllc.hpp"

namespace tumult {

TUMULT_INLINE Real total_energy(const FaceState& s) {
  return s.bulk.energy + 0.5_r * s.bulk.density * dot(s.velocity, s.velocity);
}

// Thornber and others (2008): the jump in velocity shrinks with the Mach number. This is what the
// left state gains and the right one loses.
TUMULT_INLINE Real3 low_mach_excess(const FaceState& l, const FaceState& r) {
  const auto mach_squared = [](const FaceState& s) {
    return dot(s.velocity, s.velocity) * s.bulk.density / s.bulk.modulus;
  };
  const Real kept = sqrt(min(max(mach_squared(l), mach_squared(r)), 1.0_r));
  return (0.5_r * (1 - kept)) * (r.velocity - l.velocity);
}

// Minoshima and Miyoshi (2021). The first cure acts where a shock runs along the face, given the
// cells' jump in normal velocity and their most negative difference across it; the second acts in
// slow flow.
TUMULT_INLINE Damping damping_of(const FaceState& l, const FaceState& r, Real along, Real across,
                                 bool low_mach) {
  const Real c = max(sound_speed(l), sound_speed(r));
  const Real ratio = min((c - min(along, 0.0_r)) / (c - min(across, 0.0_r)), 1.0_r),
             cube = ratio * ratio * ratio;
  const Real speed = sqrt(max(dot(l.velocity, l.velocity), dot(r.velocity, r.velocity)));
  const Real mach = min(max(speed / c, 1e-4_r), 1.0_r);
  return {cube * cube, low_mach ? mach * (2 - mach) : 1};
}

// The flux whose mass, momentum and energy are combine(left's, right's, the same of the states).
template <int axis, class Combine>
TUMULT_INLINE FaceFlux combined_flux(const FaceState& l, const FaceState& r,
                                     const Combine& combine) {
  const Real u_l = l.velocity[axis], u_r = r.velocity[axis], p_l = l.bulk.pressure,
             p_r = r.bulk.pressure;
  const Real rho_l = l.bulk.density, rho_r = r.bulk.density, e_l = total_energy(l),
             e_r = total_energy(r);
  const auto momentum = [&](int c) {
    const Real m_l = rho_l * l.velocity[c], m_r = rho_r * r.velocity[c];
    return combine(m_l * u_l + (c == axis ? p_l : 0), m_r * u_r + (c == axis ? p_r : 0), m_l, m_r);
  };
  return {0,
          combine(rho_l * u_l, rho_r * u_r, rho_l, rho_r),
          {momentum(0), momentum(1), momentum(2)},
          combine((e_l + p_l) * u_l, (e_r + p_r) * u_r, e_l, e_r)};
}

template <int axis>
TUMULT_INLINE FaceFlux flux_hll(const FaceState& l, const FaceState& r) {
  const Real u_l = l.velocity[axis], u_r = r.velocity[axis], c_l = sound_speed(l),
             c_r = sound_speed(r);
  const Real s_l = min(min(u_l - c_l, u_r - c_r), 0.0_r),
             s_r = max(max(u_l + c_l, u_r + c_r), 0.0_r);
  const Real inverse = 1 / (s_r - s_l);
  FaceFlux flux = combined_flux<axis>(l, r, [&](Real f_l, Real f_r, Real q_l, Real q_r) {
    return ((s_r * f_l - s_l * f_r) + (s_l * s_r) * (q_r - q_l)) * inverse;
  });
  flux.transport = flux.mass / (flux.mass > 0 ? l.bulk.density : r.bulk.density);
  return flux;
}

// Fleischmann, Adami and Adams (2020): below Mach 0.1 across the face, HLLC loses part of its
// dissipation. Here that is only the part of the jump in velocity, since without the other nothing
// would damp sound.
template <int axis>
TUMULT_INLINE Real slow_flow_damping(const FaceState& l, const FaceState& r) {
  const Real mach =
      min(10 * max(abs(l.velocity[axis]) / sound_speed(l), abs(r.velocity[axis]) / sound_speed(r)),
          1.0_r);
  return 0.5_r * mach * (3 - mach * mach);  // within 2% of their sin(pi mach / 2)
}

// Matter drifts with a velocity that nothing changes. The energy is the internal energy alone.
TUMULT_INLINE FaceFlux flux_kinematic(const FaceState& l, const FaceState& r, Real speed) {
  return {speed,
          speed * (speed > 0 ? l.bulk.density : r.bulk.density),
          {},
          speed * (speed > 0 ? l.bulk.energy : r.bulk.energy)};
}

}  // namespace tumult
