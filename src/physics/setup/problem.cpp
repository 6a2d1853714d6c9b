#include "physics/setup/problem.hpp"

#include <exception>

#include "exec/host.hpp"
#include "mesh/block_data.hpp"

namespace tumult {
namespace {

// Throws what the first block to fail threw.
void for_each_block(const Problem& problem, int count, const std::function<void(int)>& body) {
  for (int n = 0; n < count && !problem.on_any_thread; ++n) body(n);
  if (!problem.on_any_thread) return;
  std::vector<std::exception_ptr> failures(count);
  host::parallel_for(count, [&](int n) {
    try {
      body(n);
    } catch (...) {
      failures[n] = std::current_exception();
    }
  });
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

// What each block of the tree holds. The ranks share the work equally.
std::vector<IdSet> find_ids(const Mesh& mesh, const Tree& tree, const Fluid& fluid,
                            const Problem& problem) {
  if (fluid.ids() == 1) return {static_cast<std::size_t>(tree.size()), IdSet::only(0)};
  const Distribution share(std::vector<double>(tree.size(), 1.0), ranks::count());
  std::vector<IdSet> ids(share.count(ranks::rank()));
  ranks::together([&] {
    for_each_block(problem, static_cast<int>(ids.size()), [&](int n) {
      const Geometry geometry = mesh.spec().geometry(tree.leaves()[share.first(ranks::rank()) + n]);
      ids[n] = sample_block(problem, fluid, mesh.shape(), geometry).ids;
    });
  });
  return ranks::gather(ids);
}

void fill_blocks(Mesh& mesh, const Fluid& fluid, const Problem& problem, BlockRange blocks) {
  const Box interior = mesh.shape().interior();
  std::vector<BlockState> states(blocks.count, BlockState(fluid, 0));
  for_each_block(problem, blocks.count, [&](int n) {
    states[n] =
        sample_block(problem, fluid, mesh.shape(), mesh.info().host()[blocks.first + n].geometry);
  });
  IdSet present;
  for (const BlockState& state : states) present = present | state.ids;
  const auto fill = [&](const Variable& variable, const auto& values_of) {
    std::vector<Real> values;
    for (const BlockState& state : states) {
      const std::vector<double>& own = values_of(state);
      values.insert(values.end(), own.begin(), own.end());
      if (own.empty()) values.resize(values.size() + interior.size());
    }
    upload(mesh, variable, blocks, interior, values);
  };
  using State = const BlockState&;
  for (const int id : present) {
    fill(
        {fluid.mass, id}, [&](State state) -> auto& { return state.masses[id]; });
    if (fluid.general)
      fill(
          {fluid.closed.fraction, id}, [&](State state) -> auto& { return state.fractions[id]; });
  }
  fill(
      {fluid.momentum}, [](State state) -> auto& { return state.momentum; });
  fill(
      {fluid.energy}, [](State state) -> auto& { return state.energy; });
  for (std::size_t n = 0; n < fluid.riders.size(); ++n)
    fill(
        {fluid.riders[n].field}, [&](State state) -> auto& { return state.riders[n]; });
}

}  // namespace

BlockState::BlockState(const Fluid& of, int cell_count)
    : fluid(&of),
      cells(cell_count),
      masses(of.ids()),
      fractions(of.ids()),
      momentum(std::size_t{3} * cells),
      energy(cells),
      riders(of.riders.size(), energy) {}

void CellState::add_material(int id, double mass, double fraction) const {
  if (mass == 0) return;
  block.ids = block.ids | IdSet::only(id);
  block.masses[id].resize(block.cells);
  block.fractions[id].resize(block.cells);
  block.masses[id][cell] += mass;
  block.fractions[id][cell] += fraction;
}

void CellState::add_motion(const Position& momentum, double total_energy) const {
  for (int axis = 0; axis < 3; ++axis) block.momentum[axis * block.cells + cell] += momentum[axis];
  block.energy[cell] += total_energy;
}

void CellState::add_electrons(double fraction, double energy_for_each_volume) const {
  const Electrons& electrons = block.fluid->electrons;
  if (block.fluid->ionized())
    block.riders[electrons.rider][cell] +=
        fraction * Electrons::amount_of(energy_for_each_volume, electrons.power);
}

void CellState::add(int id, const MaterialState& state, double fraction,
                    const Position& velocity) const {
  const double mass = fraction * state.density;
  add_material(id, mass, fraction);
  add_electrons(fraction, state.density * state.electron_energy);
  add_motion(mass * velocity, mass * (state.energy + 0.5 * dot(velocity, velocity)));
}

Problem pointwise(const std::function<void(const Position&, CellState)>& state_at) {
  return {[state_at](const Shape& shape, const Geometry& geometry, BlockState& block) {
    int n = 0;
    for_each_point(shape.interior(), [&](const Int3& cell) {
      state_at(geometry.centre(cell), {block, n++});
    });
  }};
}

BlockState sample_block(const Problem& problem, const Fluid& fluid, const Shape& shape,
                        const Geometry& geometry) {
  BlockState block(fluid, shape.interior().size());
  problem.fill(shape, geometry, block);
  return block;
}

void generate(Mesh& mesh, Tree tree, const Fluid& fluid, const Problem& problem) {
  std::vector<IdSet> ids = find_ids(mesh, tree, fluid, problem);
  mesh.arrange(std::move(tree), {.ids = std::move(ids)});
  const std::size_t values =
      (fluid.models.size() + fluid.riders.size() + 4) * mesh.shape().interior().size();
  ranks::together([&] {
    for (const BlockRange blocks : batches(mesh, values)) fill_blocks(mesh, fluid, problem, blocks);
  });
  mesh.touch();  // on ranks without blocks too
}

}  // namespace tumult
