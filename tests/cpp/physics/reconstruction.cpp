#include "physics/hydro/reconstruction.hpp"

#include <array>

#include "draw.hpp"

namespace tumult {
namespace {

using Plm = Property;

TEST_F(Plm, FacesLieBetweenNeighboursAndMirrorToTheBit) {
  for (int trial = 0; trial < trials; ++trial) {
    const Real below = magnitude(8), centre = magnitude(8), above = magnitude(8);
    const Real rise = rise_plm(below, centre, above);
    ASSERT_TRUE(centre + rise >= min(centre, above) && centre + rise <= max(centre, above));
    ASSERT_TRUE(centre - rise >= min(centre, below) && centre - rise <= max(centre, below));
    ASSERT_EQ(rise_plm(above, centre, below), -rise);
    ASSERT_EQ(rise_plm(-below, -centre, -above), -rise);
  }
}

TEST_F(Plm, IsExactOnLinesOfAnyScale) {
  for (int trial = 0; trial < trials; ++trial) {
    const Real scale = std::ldexp(
        1.0_r,
        static_cast<int>(between(-0.9_r, 0.9_r) * std::numeric_limits<Real>::max_exponent) - 4);
    const Real centre = scale * std::round(between(-999, 999)),
               step = scale * std::round(between(-999, 999));
    ASSERT_NEAR(rise_plm(centre - step, centre, centre + step), step / 2, real_epsilon * abs(step));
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
    const Real courant = between(0, 1), steepest = steepest_fraction(courant);
    Real rises = 0, falls = 0;
    for (std::size_t m = 0; m < centre.size(); ++m) {
      const Real rise = rise_of_fraction(below[m], centre[m], above[m], steepest);
      (rise > 0 ? rises : falls) += abs(rise);
    }
    const SlopeRules rules = balanced({steepest, 1, 1, 1}, rises, falls);
    for (const Real side : {-1.0_r, 1.0_r}) {
      Real sum = 0;
      for (std::size_t m = 0; m < centre.size(); ++m) {
        const Portion own{centre[m], 1, 1};
        const Real face =
            at_face(own, rise_plm({below[m], 1, 1}, own, {above[m], 1, 1}, rules), side).fraction;
        ASSERT_TRUE(face >= 0 && courant * face <= centre[m]);
        sum += face;
      }
      ASSERT_NEAR(sum, 1, 8 * real_epsilon);
    }
  }
}

TEST_F(Plm, AMaterialHasNoSlopeBesideACellThatLacksItNorAtFirstOrder) {
  const Portion absent{0, 1, 10}, below{0.25, 1, 10}, centre{0.5, 2, 20}, above{0.75, 3, 30};
  const Portion sloped = rise_plm(below, centre, above, {1, 1, 1, 1});
  EXPECT_TRUE(sloped.fraction > 0 && sloped.density > 0 && sloped.energy > 0);
  const Portion edge = rise_plm(absent, centre, above, {1, 1, 1, 1});
  EXPECT_TRUE(edge.fraction > 0 && edge.density == 0 && edge.energy == 0);
  const Portion flat = rise_plm(below, centre, above, {0, 1, 1, 0});
  EXPECT_TRUE(flat.fraction == 0 && flat.density == 0 && flat.energy == 0);
}

}  // namespace
}  // namespace tumult
