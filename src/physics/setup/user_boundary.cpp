#include "physics/setup/user_boundary.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "exec/loops.hpp"

namespace tumult {
namespace {

// A block's values lie in the order of the variables, their ids and their components.
struct CopyGhosts {
  Pack pack;
  StateVariables variables;
  IndexSpace ghosts;
  DeviceSpan<const std::int64_t> starts;  // by block
  DeviceSpan<Real> values;

  TUMULT_INLINE void operator()(const Loop<no_ghost>::Range& cells, int b) const {
    const Real* next = &values[starts[b]];
    for (const StateVariable& variable : variables) {
      const FieldView& view = pack.view(variable.field);
      for (const int id : pack.ids_of(view, b)) {
        const BlockView q = view(b, id);
        for (int c = 0; c < view.components; ++c, next += ghosts.box.size())
          inner(cells, [&](auto at) { q(at, c) = next[ghosts.dense_index(at.ijk)]; });
      }
    }
  }
};

class UserBoundary : public Package {
 public:
  UserBoundary(const Fluid& fluid, Problem problem)
      : Package(passive(Phase::boundaries)), fluid_(fluid), problem_(std::move(problem)) {}

  void state_changed(Mesh& mesh, bool /*edited*/) override {
    if (sides_.empty() || (mesh_ != nullptr && generation_ == mesh.generation())) return;
    cfl_rate_ = 0;
    ranks::together([&] {
      try {
        for (auto& [side, held] : sides_) sample(mesh, side, held);
      } catch (const InputError& error) {
        throw InputError(std::string("in the ghost cells of a user boundary, ") + error.what());
      }
    });
    cfl_rate_ = from_ordered_key(ranks::combined(ordered_key(cfl_rate_), ranks::Combine::max));
    mesh_ = &mesh;
    generation_ = mesh.generation();
    mesh.touch();
  }

  // What enters may be much faster than what is inside.
  double time_step() const override {
    return cfl_rate_ > 0 ? fluid_.flow.cfl / cfl_rate_ : infinity;
  }

  void add_side(int side) { sides_[side]; }

  void fill(const BoundaryWork& work) const {
    if (mesh_ == nullptr || generation_ != mesh_->generation() ||
        std::ranges::count(work.fields.host(), fluid_.mass) == 0)
      return;
    const Held& held = sides_.at(work.side);
    Loop<no_ghost>::outer("user boundary", work.ghosts,
                          CopyGhosts{work.pack, fluid_.state.all(), work.ghosts,
                                     held.starts.device(), held.values.span()});
  }

 private:
  struct Held {
    SharedList<std::int64_t> starts;
    Array<Real> values;
  };

  void sample(const Mesh& mesh, int side, Held& held) {
    std::vector<std::int64_t> starts(mesh.blocks());
    std::vector<Real> values;
    for (int b = 0; b < mesh.blocks(); ++b) {
      starts[b] = std::ssize(values);
      if (mesh.spec().on_side(mesh.location(b), side)) append_block(mesh, b, side, values);
    }
    held.starts.assign(std::move(starts));
    held.values.assign(values);
  }

  // Ghosts that also lie beyond another side repeat the nearest that do not. Those of a
  // nonreflecting side repeat the cell inside.
  void append_block(const Mesh& mesh, int b, int side, std::vector<Real>& values) {
    const Shape& shape = mesh.shape();
    const Box ghosts = shape.ghosts_beyond(side);
    Box asked = ghosts;
    for (int other = 0; other < 2 * shape.dimensions; ++other) {
      const int axis = other / 2;
      if (axis == side / 2 || !mesh.spec().on_side(mesh.location(b), other)) continue;
      (other % 2 == 0 ? asked.lo : asked.hi)[axis] = other % 2 * shape.cells[axis];
    }
    if (mesh.spec().boundaries[side] == "nonreflecting") {
      asked.lo[side / 2] = side % 2 * (shape.cells[side / 2] - 1);
      asked.hi[side / 2] = asked.lo[side / 2] + 1;
    }
    Geometry geometry = mesh.info().host()[b].geometry;
    for (int axis = 0; axis < 3; ++axis) geometry.corner[axis] += asked.lo[axis];
    geometry.radial = geometry.radial.from(asked.lo.x);
    BlockState state(fluid_, mesh.fields(), asked.size(), BlockState::closed);
    problem_.fill({shape.dimensions, asked.extent(), 0}, geometry, state);
    raise_cfl_rate(state, mesh.info().host()[b].inverse_width);

    for (const BlockState::Given& variable : state.variables) {
      for (const int id : mesh.fields()[variable.declared->field].arrays(mesh.ids(b))) {
        const std::vector<double>& found = variable.by_id[id];
        for (int c = 0; c < variable.components; ++c) {
          for_each_point(ghosts, [&](Int3 cell) {
            for (int axis = 0; axis < 3; ++axis)
              cell[axis] = std::clamp(cell[axis], asked.lo[axis], asked.hi[axis] - 1);
            const int n = c * asked.size() + IndexSpace{.box = asked}.dense_index(cell);
            values.push_back(found.empty() ? 0 : static_cast<Real>(found[n]));
          });
        }
      }
    }
  }

  void raise_cfl_rate(const BlockState& state, const Real3& inverse_width) {
    const std::vector<double>& momentum = state.values(fluid_.momentum);
    for (int n = 0; n < state.cells; ++n) {
      double density = 0, rate = 0;
      for (const int id : state.ids) density += state.values(fluid_.mass, id)[n];
      const double c = fluid_.flow.feels_forces ? std::sqrt(state.modulus[n] / density) : 0;
      for (int axis = 0; axis < 3; ++axis)
        rate += (std::abs(momentum[axis * state.cells + n]) / density + c) * inverse_width[axis];
      cfl_rate_ = max(rate, cfl_rate_);
    }
  }

  const Fluid& fluid_;
  Problem problem_;
  std::map<int, Held> sides_;
  double cfl_rate_ = 0;  // of the ghosts
  const Mesh* mesh_ = nullptr;
  std::int64_t generation_ = 0;  // of the mesh, when the sides were sampled
};

}  // namespace

// The blocks on such a side hold every material, so that any may enter.
void hold_initial_state(Registry& registry, Problem problem) {
  const Fluid& fluid = registry.require<Fluid>();
  auto package = std::make_unique<UserBoundary>(fluid, std::move(problem));
  registry.on_build([&registry, &fluid, &boundary = *package] {
    const auto fill = [&boundary](const BoundaryWork& work) { boundary.fill(work); };
    for (const char* name : held_boundaries) {
      if (!registry.hooks.boundaries.try_emplace(name, fill).second) continue;
      for (int side = 0; side < 2 * registry.mesh_spec.shape.dimensions; ++side) {
        if (registry.mesh_spec.boundaries[side] != name) continue;
        boundary.add_side(side);
        registry.hooks.inflow_ids[side] = IdSet::first(fluid.materials.ids());
      }
    }
  });
  registry.packages.push_back(std::move(package));
}

}  // namespace tumult
