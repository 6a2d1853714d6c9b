#include <vector>

#include "draw.hpp"

namespace tumult {
namespace {

using Closure = Property;

TEST_F(Closure, GasesFillTheCellAtOnePressureAndTemperature) {
  constexpr Real tolerance = 32 * real_epsilon;
  for (int trial = 0; trial < trials; ++trial) {
    std::vector<std::pair<IdealGas, Real>> parts;
    GasSums sums{};
    for (int m = 0; m <= trial % 16; ++m) {
      parts.emplace_back(gas(), magnitude(6));
      sums = sums.with(parts.back().first, parts.back().second);
    }
    const Real u = magnitude(6);
    const GasMixture mixture = GasMixture::close(sums, u);
    Real volume = 0, energy = 0, modulus = 0;
    for (const auto& [matter, partial_density] : parts) {
      const Portion own = mixture.portion(matter, partial_density);
      ASSERT_NEAR(own.fraction * own.density / partial_density, 1, tolerance);
      ASSERT_NEAR(matter.pressure_from_u(own.energy) / sums.pressure(u), 1, tolerance);
      ASSERT_NEAR(own.energy / (own.density * matter.cv) / sums.temperature(u), 1, tolerance);
      volume += own.fraction;
      energy += own.fraction * own.energy;
      modulus += own.fraction * matter.modulus_from_u(own.energy);
    }
    ASSERT_NEAR(volume, 1, tolerance);
    ASSERT_NEAR(energy / u, 1, tolerance);
    ASSERT_NEAR(modulus / sums.modulus(u), 1, tolerance);
  }
}

TEST_F(Closure, AGasAloneGetsTheCellsOwnBits) {
  for (int trial = 0; trial < trials; ++trial) {
    const IdealGas present = gas(), absent = gas();
    const Real density = magnitude(6), u = magnitude(6);
    const GasMixture mixture =
        GasMixture::close(GasSums{}.with(absent, 0).with(present, density), u);
    const Portion own = mixture.portion(present, density);
    ASSERT_TRUE(own.fraction == 1 && own.density == density && own.energy == u);
    ASSERT_EQ(mixture.portion(absent, 0).fraction, 0);
  }
}

}  // namespace
}  // namespace tumult
