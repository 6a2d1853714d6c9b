// The mirror image keeps mass only where several cells of one material lie before the surface.
#pragma once

#include "package/registry.hpp"
#include "physics/drives/params.hpp"
#include "physics/drives/surface.hpp"

namespace tumult {

class ThinLayerWatch {
 public:
  ThinLayerWatch(Registry& registry, const DriveParams& params);

  // Remembers the masses of a fresh run.
  void begin(const Mesh& mesh);
  // Throws a RunError if a thin layer at the surface has gained or lost too much of its mass.
  void check(Mesh& mesh, const DrivenSurface& surface) const;

 private:
  const DriveParams& params_;
  const Fluid& fluid_;
  Field work_;
  std::vector<double*> first_masses_;  // in the ledger, for each material
};

}  // namespace tumult
