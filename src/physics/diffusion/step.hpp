// One implicit step of radiation, with the arrays that it works in.
#pragma once

#include "physics/diffusion/kernels.hpp"
#include "solvers/solver.hpp"

namespace tumult {

struct StepOutcome {
  std::string failure;  // empty if it converged
  int passes = 0, iterations = 0;
  bool beyond_limits = false;
  std::int64_t negative_cells = 0;
  double repaired_energy = 0, temperature_change = 0;
};

class RadiationStep {
 public:
  RadiationStep(const DiffusionParams& params, const Fluid& fluid, const Optics& optics,
                Field energy, Field flux);

  void initialise(Mesh& mesh);
  OpacityRules opacity_rules() const;

  // Changes the matter in the current copy. The radiation's own fields wait for `commit`, so that a
  // step can be redone.
  StepOutcome take(Mesh& mesh, double time, double dt);
  void commit(Mesh& mesh);

 private:
  RadiationWork work_on(const Mesh& mesh);
  void set_drives(const Mesh& mesh, const RadiationWork& work, double time);
  void ask_script(const Mesh& mesh, int side, double time);
  void update_faces(const Mesh& mesh, const RadiationWork& work, bool push);
  void move_with_matter(const Mesh& mesh, const RadiationWork& work);
  void iterate(const Mesh& mesh, const RadiationWork& work, double scale, StepOutcome& outcome);
  RadiationReport read_report();

  const DiffusionParams& params_;
  const Fluid& fluid_;
  const Optics& optics_;
  Field energy_field_, flux_field_;
  CouplingRules coupling_rules_;
  Array<double> bounds_, shares_;
  Array<RadiationReport> report_;

  Solver solver_;
  std::int64_t generation_ = -1;
  GridArray energy_, start_, coupling_, opacity_, spare_, cell_, velocity_;
  FaceArrays drift_, spare_faces_;
  double dt_ = 0, repair_factor_ = 1;
};

}  // namespace tumult
