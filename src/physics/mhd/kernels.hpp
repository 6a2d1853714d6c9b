// The kernels of the package that keep the field right on the mesh, and show it.
#pragma once

#include "physics/common/fluid.hpp"
#include "physics/common/magnetic.hpp"

namespace tumult {

// The ghosts beyond the sides of the domain. `mesh` is null while the initial state is made.
BoundaryHook magnetic_walls(const Magnetic& magnetic, const MeshSpec& spec, unsigned mirror_sides,
                            const Mesh* const& mesh);

// Keeps the divergence zero (Toth and Roe 2002), and any fine faces that exist.
ProlongationHook magnetic_prolongation(const Magnetic& magnetic, const MeshSpec& spec);

// Sets the faces inside each coarse cell of the blocks whose `origin` is coarser than they are.
void fill_inner_faces(const Mesh& mesh, const Magnetic& magnetic, Field origin);

// Each cell's field energy and level before the tree changes, which its heirs inherit.
enum Origin { origin_energy, origin_level, origin_components };
void record_origin(const Mesh& mesh, const Magnetic& magnetic, Field origin);

// A new block takes the faces that it shares with older ones, through the ghosts of `surfaces`.
// Then the heat of each new cell makes up for the change in its field's energy.
inline constexpr int surface_components = 7;
void settle_new_blocks(Mesh& mesh, const Magnetic& magnetic, const Fluid& fluid, Field origin,
                       const FieldList& surfaces);

void add_magnetic_outputs(Fields& fields, const Magnetic& magnetic);

}  // namespace tumult
