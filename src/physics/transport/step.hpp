// One step of radiation transport. Diffusion's step gives it the opacities, drives, sources and
// coupling to the matter, and accelerates its implicit solver.
#pragma once

#include "physics/common/radiation/step.hpp"
#include "physics/transport/kernels.hpp"

namespace tumult {

class TransportStep : private RadiationStep {
 public:
  TransportStep(const TransportParams& params, const Fluid& fluid, const Optics& optics,
                Field energy, Field intensity);

  using RadiationStep::opacity_rules;

  // The values that it keeps for each cell.
  static int work_size(const TransportParams& params, int groups, int dimensions);

  // Sets the intensities at the start, and the energies from them whenever blocks have changed.
  void refresh(Mesh& mesh, bool start);

  // As RadiationStep's. `passes` counts the substeps or the sweeps.
  StepOutcome take(Mesh& mesh, double time, double dt);
  void commit(Mesh& mesh);

 private:
  TransportWork rays_on(const Mesh& mesh);
  void drive(const Mesh& mesh, const TransportWork& work, double time);
  void open_faces(const Mesh& mesh, const TransportWork& work);
  void fill_ghosts(const TransportWork& work, const Values& rays);
  double longest_substep(const Mesh& mesh) const;
  StepOutcome subcycle(Mesh& mesh, double time, double dt);
  void match(const TransportWork& work);
  StepOutcome solve(Mesh& mesh, double time, double dt);

  const TransportParams& transport_;
  Field intensity_;
  Array<Direction> directions_;
  Array<double> spectrum_;
  std::int64_t rays_generation_ = -1;
  GridArray rays_, other_rays_, terms_, corrected_;
  FaceArrays openings_;
};

}  // namespace tumult
