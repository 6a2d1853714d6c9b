// The stage with a magnetic field. An edge needs the four faces around it, so the faces are solved
// first, for the mixture as one fluid, and stored. A plain block, of one material with no advected
// field, stores whole fluxes. Any other stores the volume that crosses each face and what that does
// not carry, and the usual kernels add what each of their materials brings along.
#pragma once

#include "physics/common/magnetic.hpp"
#include "physics/hydro/stage/stage.hpp"

namespace tumult {

// The stamps of the last stages in which a block had a cell that is steep, and one of low beta.
struct BlockMarks {
  Tally steep, low_beta;
};

struct MagneticArguments : StageArguments {
  FieldView field_start, field_in, field_out, electric, in_cells;
  DomainSides walls;
  bool has_axis;
  bool one_gas;  // the run has nothing else
  Real least_beta, vacuum_density, cfl;
  DeviceSpan<BlockMarks> marks;
  Tally stamp;  // of this stage; later ones are larger
  Tally* low_beta_cells;

  TUMULT_INLINE FieldOnFaces field(int b) const { return {field_in(b), shape.used()}; }

  // The density with which a cell answers to forces (Boris 1970). That of vacuum is raised until
  // its waves take half of what the step allows. Matter that was vacuum when the step was chosen
  // may be too light for it as well.
  struct Inertia {
    Real vacuum_density, slowness;  // the second is 1 over the square of the step's fastest speed

    TUMULT_INLINE Real operator()(Real density, Real modulus, Real field_squared) const {
      return max(density, density < vacuum_density ? 4 * slowness * (modulus + field_squared)
                                                   : 0.8_r * slowness * field_squared);
    }
  };
  TUMULT_INLINE Inertia inertia(int b) const {
    const Real pace = dot(step_over_width(b), {1, 1, 1}) / cfl;
    return {vacuum_density, vacuum_density > 0 ? pace * pace : 0};
  }
};

// It is negative in a cell of low beta; and where the field is the stiffer, in one that a stage has
// robbed of much of its heat.
TUMULT_INLINE Real beta_margin(Real least_beta, Real modulus, Real field_squared, Real heating) {
  return min(modulus - least_beta * field_squared,
             max(modulus - field_squared, heating + 0.4_r * modulus));
}

// The faces of the blocks, and those in the first ghosts that meet their edges.
template <int reach>
void solve_magnetic_faces(const MagneticArguments& arguments, const IndexSpace& blocks);
void find_electric_field(const MagneticArguments& arguments, const IndexSpace& blocks);
void damp_shear_in_shocks(const MagneticArguments& arguments, const IndexSpace& blocks);

// The whole stage for plain blocks, which for a gas also checks the result.
void advance_plain(const MagneticArguments& arguments, const IndexSpace& blocks, bool stored);
// For other blocks, after the usual kernel.
void advance_field(const MagneticArguments& arguments, const IndexSpace& blocks);
// After either of those.
void mend_low_beta(const MagneticArguments& arguments, const IndexSpace& blocks, bool plain_gas);

}  // namespace tumult
