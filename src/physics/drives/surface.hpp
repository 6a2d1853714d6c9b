// The driven surface on the mesh: where it is, and the mirror image of the matter behind it.
#pragma once

#include "mesh/mesh.hpp"
#include "physics/common/fluid.hpp"

namespace tumult {

struct DrivenSurface {
  int side;
  // Under a pressure, the surface is where this advected field changes sign. It is the density
  // times the depth below the surface at which the matter started. A piston has none.
  Field depth;
  double position;  // of a piston; or that at which a surface under pressure started
  double value;     // the pressure, or the piston's velocity into the domain
  bool is_fresh;    // whether void from the start may still lie behind it

  TUMULT_INLINE bool is_piston() const { return depth.index < 0; }
};

// Sets `depth` in a fresh run.
void mark_depth(Mesh& mesh, const Fluid& fluid, const DrivenSurface& surface);

// Continues `depth` into the ghosts beyond the side, so that refinement keeps its slope there.
void extend_depth(const Mesh& mesh, const BoundaryWork& work, const Fluid& fluid,
                  const DrivenSurface& surface);

// Overwrites the cells behind the surface, ghosts included, in the input of a stage.
void mirror_matter(const Mesh& mesh, const BlockList& blocks, Part copy, const Fluid& fluid,
                   const DrivenSurface& surface);

// Sets the part of each cell that lies behind the surface, or adds it to that of other surfaces.
void mark_vacated(const Mesh& mesh, const Fluid& fluid, const DrivenSurface& surface, Field vacated,
                  bool adds);

// The least density in the first cells of a fresh run's surface; 0 if one of them is void.
double least_surface_density(const Mesh& mesh, const Fluid& fluid, const DrivenSurface& surface);

// The mass that these ids would have in a layer of one cell along the surface, at their greatest
// density in its first three. A surface that is within `margin` cells of `far` is left out.
double mass_of_one_layer(Mesh& mesh, const Fluid& fluid, const DrivenSurface& surface, IdSet ids,
                         Field work, double far, int margin);

// By about how many cells the surface has receded beyond its side, at most.
double cells_beyond_side(const Mesh& mesh, const Fluid& fluid, const DrivenSurface& surface);

}  // namespace tumult
