// What gravity does to the fluid, and what is worked out from the stored field.
//
// The stages feel the field of the start of the step. Then half of the field's change over the step
// is added as an impulse. That is the velocity form of Verlet's method: it has the second order,
// and needs one solve a step.
#pragma once

#include "mesh/update.hpp"
#include "physics/self_gravity/poisson.hpp"

namespace tumult {

struct GravityFields {
  Field state;
  // The integral of the density over the time that it was pulled. Stages take turns at its two
  // components, so that one can be redone.
  Field exposure;
  Field mass_flux;   // hydrodynamics derives it
  Field extra_work;  // the power that gravity gives that flux beyond rho v . g
};

enum class GravityOutput { potential, acceleration, energy };

// Of the current state.
struct GravityRates {
  double fastest = 0;          // on any rank: the inverse of the shortest time of free fall
  std::vector<double> widths;  // by block: the largest width of a cell over its Jeans length
  double widest = 0;           // on any rank
};

class Forces {
 public:
  Forces(const SelfGravityParams& params, const Fluid& fluid, const GravityFields& fields)
      : params_(params), fluid_(fluid), fields_(fields) {}

  void begin_step(Mesh& mesh) const;

  // The stage's input has been falling for the time `fallen`.
  void add_to_stage(const Mesh& mesh, const Partition& blocks, const Stage& stage,
                    double fallen) const;

  // Follows the solve for the output of the `last` stage.
  void finish_step(const Mesh& mesh, const Stage& last, Poisson& poisson) const;

  GravityRates rates(const Mesh& mesh);
  void derive(const Mesh& mesh, GravityOutput which, Field field) const;

 private:
  HeavyMatter matter(const Mesh& mesh, Part part) const {
    return {fluid_.view(mesh, part), params_.heavy};
  }

  SelfGravityParams params_;
  const Fluid& fluid_;
  GravityFields fields_;
  Array<Tally> tallies_;
};

}  // namespace tumult
