// Chooses the kernels of the scheme, by block, and launches them.
#pragma once

#include "package/registry.hpp"
#include "physics/hydro/magnetic/batches.hpp"
#include "physics/hydro/params.hpp"

namespace tumult {

// What one pass over the mesh works on, and where it reports.
struct Pass {
  const Mesh& mesh;
  Stage stage;
  StageReport* report;
  double mass_quantum, energy_quantum, lost_energy_quantum;
  double mean_density;  // at the start of the run
  FieldView troubled;
  DeviceSpan<Tally> troubled_blocks;  // null unless a stage is being redone
};

class Scheme {
 public:
  Scheme(const HydroParams& params, const Fluid& fluid, const Magnetic& magnetic)
      : params_(params), fluid_(fluid), magnetic_(magnetic) {}

  // Once every package has declared itself.
  void build(Registry& registry);

  void mesh_changed(const Mesh& mesh);

  void begin_stage() { ++stamp_; }

  // With a magnetic field, this comes before `solve_faces`; and before `advance`, unless
  // Batches::suit the mesh.
  void store_faces(const Pass& pass, const Partition& blocks) const;
  void solve_faces(const Pass& pass, const FaceTarget& target) const;
  void advance(const Pass& pass, const Partition& blocks) const;

  // Each of these closes the output where that is needed, and leaves its CFL rate in the report.
  void close_stage(const Pass& pass, const Partition& blocks) const;
  void close(const Pass& pass, const Partition& blocks, Closing which) const;

  ValidityCheck validity_check(const Pass& pass) const;

 private:
  enum Kind { one_gas, one_stored, two_gases, mixed, solid };

  Kind kind_of(IdSet ids) const;
  double cost_of(IdSet ids) const;
  bool leaves_open_cells() const;
  bool checks_in_stage(const Pass& pass) const;
  StageArguments stage_arguments(const Pass& pass) const;
  MagneticArguments magnetic_arguments(const Pass& pass) const;
  void advance_any(const StageArguments& given, const IndexSpace& blocks, Kind kind,
                   bool only_troubled) const;
  void store_faces(const MagneticArguments& given, const IndexSpace& blocks) const;
  void advance_magnetic(const Pass& pass, const Partition& blocks) const;
  ClosureArguments closure_arguments(const Pass& pass, Closing which, bool reports) const;
  void close_the_rest(const Pass& pass, const ClosureArguments& given,
                      const IndexSpace& blocks) const;

  HydroParams params_;
  const Fluid& fluid_;
  const Magnetic& magnetic_;
  Array<unsigned> open_cells_;
  Array<BlockMarks> marks_;
  Tally stamp_ = 1;
  mutable Batches batches_;
  bool specialised_ = false;     // the method has kernels for one material
  bool plain_ = false;           // or with a magnetic field, plain blocks
  bool stage_is_final_ = false;  // nothing follows the kernels for gases, so their check holds
  bool cartesian_rate_ = false;  // the rate that those and the closure find is the true one
};

}  // namespace tumult
