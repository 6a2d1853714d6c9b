#include <array>

#include "draw.hpp"
#include "physics/hydro/riemann/hllc.hpp"

namespace tumult {
namespace {

class Hllc : public Property {
 protected:
  // From near rest to a few times the speed of sound.
  FaceState state() {
    const IdealGas matter = gas();
    const Real u = magnitude(3);
    const Bulk bulk{magnitude(3), u, matter.pressure_from_u(u), matter.modulus_from_u(u)};
    return {bulk, sound(bulk) * Real3{between(-3, 3), between(-3, 3), between(-3, 3)}};
  }

  static Real sound(const Bulk& bulk) { return sqrt(bulk.modulus / bulk.density); }
};

using Numbers = std::array<Real, 6>;

Numbers numbers(const FaceFlux& f) {
  return {f.transport, f.mass, f.momentum.x, f.momentum.y, f.momentum.z, f.energy};
}

// The flux of the Euler equations along x.
Numbers physical(const FaceState& s) {
  const Real3 v = s.velocity;
  const Real mass = s.bulk.density * v.x;
  const Real total = s.bulk.energy + s.bulk.density * dot(v, v) / 2;
  return {v.x,        mass,       mass * v.x + s.bulk.pressure,
          mass * v.y, mass * v.z, (total + s.bulk.pressure) * v.x};
}

// Equal to rounding, for a flow with this density and speed.
testing::AssertionResult close(const Numbers& a, const Numbers& b, Real density, Real speed,
                               Real condition = 1) {
  const Real stress = density * speed * speed;
  const Numbers scale{speed, density * speed, stress, stress, stress, stress * speed};
  for (std::size_t n = 0; n < a.size(); ++n) {
    if (abs(a[n] - b[n]) <= 16 * condition * real_epsilon * scale[n]) continue;
    return testing::AssertionFailure()
           << "component " << n << " is off by " << (a[n] - b[n]) / scale[n];
  }
  return testing::AssertionSuccess();
}

Real fastest(const FaceState& s) {
  return sqrt(dot(s.velocity, s.velocity)) +
         sqrt((s.bulk.modulus + s.bulk.energy + s.bulk.pressure) / s.bulk.density);
}

TEST_F(Hllc, EqualStatesGiveThePhysicalFlux) {
  for (int trial = 0; trial < trials; ++trial) {
    const FaceState s = state();
    ASSERT_TRUE(close(numbers(flux_hllc<0>(s, s)), physical(s), s.bulk.density, fastest(s)));
  }
}

TEST_F(Hllc, SupersonicFlowTakesTheUpwindFlux) {
  for (int trial = 0; trial < trials; ++trial) {
    FaceState l = state(), r = state();
    l.velocity.x = r.velocity.x = between(1.01_r, 3) * max(sound(l.bulk), sound(r.bulk));
    ASSERT_TRUE(close(numbers(flux_hllc<0>(l, r)), physical(l), l.bulk.density, fastest(l)));
  }
}

TEST_F(Hllc, MirroredStatesGiveTheMirroredFluxToTheBit) {
  const auto mirrored = [](FaceState s) {
    s.velocity.x = -s.velocity.x;
    return s;
  };
  for (int trial = 0; trial < trials; ++trial) {
    const FaceState l = state(), r = trial % 4 == 0 ? mirrored(l) : state();
    const FaceFlux f = flux_hllc<0>(l, r);
    ASSERT_EQ(
        numbers(flux_hllc<0>(mirrored(r), mirrored(l))),
        (Numbers{-f.transport, -f.mass, f.momentum.x, -f.momentum.y, -f.momentum.z, -f.energy}));
  }
}

// Exchanging z with another axis reorders the sum of the kinetic energy, which alone may round.
TEST_F(Hllc, ExchangingAxesExchangesTheFlux) {
  const auto exchanged = [](Real3 v, int axis) {
    std::swap(v.x, v[axis]);
    return v;
  };
  for (int trial = 0; trial < trials; ++trial) {
    const FaceState l = state(), r = state();
    const FaceFlux x = flux_hllc<0>(l, r);
    FaceFlux y =
        flux_hllc<1>({l.bulk, exchanged(l.velocity, 1)}, {r.bulk, exchanged(r.velocity, 1)});
    FaceFlux z =
        flux_hllc<2>({l.bulk, exchanged(l.velocity, 2)}, {r.bulk, exchanged(r.velocity, 2)});
    y.momentum = exchanged(y.momentum, 1);
    z.momentum = exchanged(z.momentum, 2);
    ASSERT_EQ(numbers(y), numbers(x));
    const Real speed = fastest(x.transport > 0 ? l : r);
    ASSERT_NEAR(z.energy, x.energy,
                4 * real_epsilon * (abs(x.mass) * speed * speed + abs(x.energy)));
    z.energy = x.energy;
    ASSERT_EQ(numbers(z), numbers(x));
  }
}

TEST_F(Hllc, AContactAtRestPassesOnlyPressure) {
  for (int trial = 0; trial < trials; ++trial) {
    FaceState l = state(), r = state();
    r.bulk.pressure = l.bulk.pressure;
    l.velocity.x = r.velocity.x = 0;
    ASSERT_EQ(numbers(flux_hllc<0>(l, r)), (Numbers{0, 0, l.bulk.pressure, 0, 0, 0}));
  }
}

TEST_F(Hllc, AMovingContactCarriesTheUpwindState) {
  for (int trial = 0; trial < trials; ++trial) {
    const FaceState l = state();
    FaceState r = state();
    r.bulk.pressure = l.bulk.pressure;
    r.velocity.x = l.velocity.x;
    const FaceState& upwind = l.velocity.x > 0 ? l : r;
    ASSERT_TRUE(close(numbers(flux_hllc<0>(l, r)), physical(upwind), upwind.bulk.density,
                      max(fastest(l), fastest(r))));
  }
}

// F* = F + S (U* - U), with the star state of Toro (2009), eq. 10.39.
TEST_F(Hllc, MatchesTheTextbookFormBetweenTheWaves) {
  int checked = 0;
  for (int trial = 0; trial < trials; ++trial) {
    const FaceState l = state(), r = state();
    const Real u = l.velocity.x, u_r = r.velocity.x, rho = l.bulk.density, p = l.bulk.pressure;
    const Real s = min(u - sound(l.bulk), u_r - sound(r.bulk)),
               s_r = max(u + sound(l.bulk), u_r + sound(r.bulk));
    const Real m = rho * (s - u), m_r = r.bulk.density * (s_r - u_r);
    const Real contact = (r.bulk.pressure - p + m * u - m_r * u_r) / (m - m_r);
    if (s >= 0 || contact <= 0) continue;
    ++checked;
    const Real star = m / (s - contact),
               total = l.bulk.energy + rho * dot(l.velocity, l.velocity) / 2;
    const Numbers jump{star / rho - 1,
                       star - rho,
                       star * contact - rho * u,
                       (star - rho) * l.velocity.y,
                       (star - rho) * l.velocity.z,
                       star * (total / rho + (contact - u) * (contact + p / m)) - total};
    Numbers expected = physical(l);
    for (std::size_t n = 0; n < jump.size(); ++n) expected[n] += s * jump[n];
    // Both forms divide by contact - s, and round at the size of the larger pressure.
    const Real speed = max(fastest(l), fastest(r));
    const Real condition = 1 + speed / (contact - s) + r.bulk.pressure / (rho * speed * speed);
    ASSERT_TRUE(close(numbers(flux_hllc<0>(l, r)), expected, rho, speed, condition));
  }
  EXPECT_GT(checked, trials / 10);
}

}  // namespace
}  // namespace tumult
