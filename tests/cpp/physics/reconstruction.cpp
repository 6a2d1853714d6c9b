#include <array>

#include "draw.hpp"
#include "physics/hydro/reconstruction/line.hpp"

namespace tumult {
namespace {

using Plm = Property;

Real slope_of(Real below, Real centre, Real above, Real theta = cautious) {
  return half_slope(centre - below, above - centre, theta);
}

TEST_F(Plm, FacesLieBetweenNeighboursAndMirrorToTheBit) {
  for (int trial = 0; trial < trials; ++trial) {
    const Real below = magnitude(8), centre = magnitude(8), above = magnitude(8);
    const Real slope = slope_of(below, centre, above);
    ASSERT_TRUE(centre + slope >= min(centre, above) && centre + slope <= max(centre, above));
    ASSERT_TRUE(centre - slope >= min(centre, below) && centre - slope <= max(centre, below));
    ASSERT_EQ(slope_of(above, centre, below), -slope);
    ASSERT_EQ(slope_of(-below, -centre, -above), -slope);
  }
}

TEST_F(Plm, IsExactOnLinesOfAnyScale) {
  for (int trial = 0; trial < trials; ++trial) {
    const Real scale = std::ldexp(
        1.0_r,
        static_cast<int>(between(-0.9_r, 0.9_r) * std::numeric_limits<Real>::max_exponent) - 4);
    const Real centre = scale * std::round(between(-999, 999)),
               step = scale * std::round(between(-999, 999));
    ASSERT_NEAR(slope_of(centre - step, centre, centre + step), step / 2, real_epsilon * abs(step));
  }
}

TEST_F(Plm, FractionsAtFacesSumToOneAndCannotOverdrain) {
  using Fractions = std::array<Real, 4>;
  const auto cell = [&] {
    Fractions f{magnitude(4), magnitude(4), magnitude(4), between(0, 1) < 0.5_r ? 0 : magnitude(4)};
    const Real sum = f[0] + f[1] + f[2] + f[3];
    for (Real& fraction : f) fraction /= sum;
    return f;
  };
  for (int trial = 0; trial < trials; ++trial) {
    const Fractions below = cell(), centre = cell(), above = cell();
    const Real courant = between(0, 1), steepest = steepest_fraction({1, 0, 0}, {courant, 0, 0});
    const auto edges = [&](std::size_t m) {
      const Real slope = slope_of(below[m], centre[m], above[m], sharp);
      return bounded_fraction({-slope, slope}, centre[m], steepest);
    };
    for (const auto side : {&Edges::low, &Edges::high}) {
      Balance sums{};
      for (std::size_t m = 0; m < centre.size(); ++m) sums = sums.with(edges(m).*side);
      Real sum = 0;
      for (std::size_t m = 0; m < centre.size(); ++m) {
        const Real face = centre[m] + sums.factors().applied(edges(m).*side);
        ASSERT_TRUE(face >= 0 && courant * face <= centre[m]);
        sum += face;
      }
      ASSERT_NEAR(sum, 1, 8 * real_epsilon);
    }
  }
}

TEST_F(Plm, AMaterialHasNoSlopeBesideACellThatLacksIt) {
  using Row = Line<0, 2, 1, Loop<unconstrained, Order::boiv>::Range>;
  const auto edges = [](const std::array<Real, 3>& fractions) {
    const auto steps = steps_of<Row>([](auto at) { return static_cast<Real>(1 + at.ijk.x); },
                                     [&](auto at) { return fractions[at.ijk.x]; });
    return reconstruct(Row{}, ReconOfReach<2>(Recon::plm), cautious,
                       steps)(At<true>{{1, 0, 0}, {}});
  };
  EXPECT_NEAR(edges({0.25, 0.5, 0.75}).high, 0.5, real_epsilon);
  EXPECT_EQ(edges({0, 0.5, 0.75}).high, 0);
  EXPECT_EQ(edges({0.25, 0.5, 0}).low, 0);
}

}  // namespace
}  // namespace tumult
