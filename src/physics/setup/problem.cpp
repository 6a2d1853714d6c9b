#include "physics/setup/problem.hpp"

#include <fmt/format.h>

#include "base/errors.hpp"
#include "exec/host.hpp"
#include "mesh/block_data.hpp"

namespace tumult {
namespace {

void throw_if_uncovered(const std::optional<Position>& x) {
  if (!x) return;
  throw InputError(
      fmt::format("no region holds the cell at ({:.6g}, {:.6g}, {:.6g}); give the lowest region "
                  "mask_type = background",
                  x->x, x->y, x->z));
}

// What each block of the tree holds. The ranks share the work equally.
std::vector<IdSet> find_ids(const Mesh& mesh, const Tree& tree, const Problem& problem) {
  const int materials = mesh.fields().sparse_ids();
  if (materials == 1) return {static_cast<std::size_t>(tree.size()), IdSet::only(0)};
  const Distribution share(std::vector<double>(tree.size(), 1.0), ranks::count());
  std::vector<IdSet> ids(share.count(ranks::rank()));
  ranks::together([&] {
    host::parallel_for(static_cast<int>(ids.size()), [&](int n) {
      const Geometry geometry = mesh.spec().geometry(tree.leaves()[share.first(ranks::rank()) + n]);
      ids[n] = sample_block(problem, mesh.shape(), geometry, materials).ids;
    });
  });
  return ranks::gather(ids);
}

void fill_blocks(Mesh& mesh, const Fluid& fluid, const Problem& problem, BlockRange blocks) {
  const Box interior = mesh.shape().interior();
  const int materials = mesh.fields().sparse_ids();
  std::vector<BlockState> states(blocks.count);
  host::parallel_for(blocks.count, [&](int n) {
    states[n] = sample_block(problem, mesh.shape(), mesh.info().host()[blocks.first + n].geometry,
                             materials);
  });
  IdSet present;
  for (const BlockState& state : states) {
    throw_if_uncovered(state.uncovered);
    present = present | state.ids;
  }
  const auto fill = [&](const Variable& variable, std::ptrdiff_t first, int components) {
    std::vector<Real> values;
    for (const BlockState& state : states) {
      const auto begin = state.values.begin() + first * interior.size();
      values.insert(values.end(), begin, begin + std::ptrdiff_t{components} * interior.size());
    }
    upload(mesh, variable, blocks, interior, values);
  };
  for (const int id : present) fill({fluid.mass, id}, id, 1);
  fill({fluid.momentum}, materials, 3);
  fill({fluid.energy}, materials + 3, 1);
}

}  // namespace

BlockState sample_block(const Problem& problem, const Shape& shape, const Geometry& geometry,
                        int materials) {
  const std::size_t cells = shape.interior().size();
  BlockState block{std::vector<double>(cells * (materials + 4)), {}, {}};
  std::vector<double> masses(materials);
  double* value = block.values.data();
  for_each_point(shape.interior(), [&](const Int3& cell) {
    std::fill(masses.begin(), masses.end(), 0.0);
    PointState state{masses};
    if (!problem(geometry.centre(cell), state) && !block.uncovered)
      block.uncovered = geometry.centre(cell);
    for (int id = 0; id < materials; ++id) {
      value[id * cells] = masses[id];
      if (masses[id] != 0) block.ids = block.ids | IdSet::only(id);
    }
    for (int axis = 0; axis < 3; ++axis) value[(materials + axis) * cells] = state.momentum[axis];
    value[(materials + 3) * cells] = state.energy;
    ++value;
  });
  return block;
}

void generate(Mesh& mesh, Tree tree, const Fluid& fluid, const Problem& problem) {
  std::vector<IdSet> ids = find_ids(mesh, tree, problem);
  mesh.arrange(std::move(tree), {.ids = std::move(ids)});
  const std::size_t values = (fluid.materials.size() + 4) * mesh.shape().interior().size();
  ranks::together([&] {
    for (const BlockRange blocks : batches(mesh, values)) fill_blocks(mesh, fluid, problem, blocks);
  });
  mesh.touch();  // on ranks without blocks too
}

}  // namespace tumult
