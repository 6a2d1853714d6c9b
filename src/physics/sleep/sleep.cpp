#include "physics/sleep/sleep.hpp"

#include <algorithm>

#include "exec/loops.hpp"
#include "mesh/update.hpp"
#include "physics/common/fluid.hpp"

namespace tumult {
namespace {

struct SleepKeys {
  bool on;
  double threshold;
};

const Schema<SleepKeys> schema{
    "physics",
    OnResume::may_change,
    {{"sparse_physics", &SleepKeys::on, {.preset = "true", .help = "Let uniform blocks sleep."}},
     {"sparse_physics_threshold",
      &SleepKeys::threshold,
      {.preset = "1e-12",
       .range = {0, 1e-3},
       .help = "A block is uniform if `c.c.cell_delta` stays within a hundredth of this."}}}};

// Compares the cells of a block with its first.
struct Comparison {
  FluidView state;
  Pack pack;
  StateVariables variables;
  bool evolves_fractions;
  int radial_power;

  // body(values, component, what they should be, the scale of a departure). Around an axis or a
  // centre, only motion along z is steady.
  template <class Body>
  TUMULT_INLINE void for_each_variable(int b, const Body& body) const {
    const FluidBlock fluid = state(b);
    const Int3 first{};
    Real density = 0;
    for (const int id : fluid.ids) density += fluid.mass(id)(first);
    const Real energy = abs(fluid.energy(first));
    for (const StateVariable& variable : variables) {
      const Role role = variable.role;
      if (!variable.conserved() && !(role == Role::fraction && evolves_fractions)) continue;
      const FieldView& view = pack.view(variable.field);
      for (const int id : pack.ids_of(view, b)) {
        const BlockView q = view(b, id);
        for (int c = 0; c < view.components; ++c) {
          const bool moves = role == Role::momentum,
                     steady = !moves || radial_power == 0 || (radial_power == 1 && c == 1);
          body(q, c, steady ? q(first, c) : 0,
               moves ? sqrt(density) * sqrt(energy) : abs(q(first, c)));
        }
      }
    }
  }
};

// Marks the blocks that depart at some point of the space.
struct FindRestless : Comparison {
  Real tolerance;
  DeviceSpan<Tally> restless;

  TUMULT_INLINE void operator()(const Loop<no_ghost>::Range& cells, int b) const {
    for_each_variable(b, [&](const BlockView& q, int c, Real expected, Real scale) {
      const Real allowed = tolerance * scale;
      inner_tally(cells, BitOr<Tally>(), &restless[b],
                  [&](auto at) { return Tally{abs(q(at, c) - expected) > allowed ? 1 : 0}; });
    });
  }
};

// The same from eight cells, which spares most blocks that are awake the full look.
struct Glance : FindRestless {
  Int3 last;

  TUMULT_INLINE void operator()(std::int64_t n) const {
    const int b = static_cast<int>(n);
    bool departs = false;
    for_each_variable(b, [&](const BlockView& q, int c, Real expected, Real scale) {
      for (int corner = 1; corner < 8 && !departs; ++corner)
        departs = abs(q(last * Int3{corner & 1, corner >> 1 & 1, corner >> 2}, c) - expected) >
                  tolerance * scale;
    });
    restless[b] = departs ? 1 : 0;
  }
};

struct Departure : Comparison {
  FieldView result;

  TUMULT_INLINE void operator()(const Loop<no_ghost>::Range& cells, int b) const {
    const BlockView out = result(b);
    inner(cells, [&](auto at) { out(at) = 0; });
    for_each_variable(b, [&](const BlockView& q, int c, Real expected, Real scale) {
      inner(cells, [&](auto at) {
        const Real change = abs(q(at, c) - expected);
        out(at) = max(out(at), change / max(scale + change, real_tiny));
      });
    });
  }
};

Comparison comparison(const Mesh& mesh, const Fluid& fluid) {
  return {fluid.view(mesh, mesh.current()), mesh.pack(), fluid.state.all(),
          fluid.closure.model == ClosureModel::pressure, mesh.spec().radial_power};
}

class Sleep : public Package {
 public:
  Sleep(const Fluid& fluid, double tolerance, double& skipped)
      : Package(passive(Phase::sleep)),
        fluid_(fluid),
        tolerance_(static_cast<Real>(tolerance)),
        skipped_(skipped) {}

  void set_allowed(bool allowed) { allowed_ = allowed; }

  void state_changed(Mesh& mesh, bool /*edited*/) override { wake_all(mesh); }

  void begin_step(Mesh& mesh) override {
    if (fluid_.forced || !allowed_) return;
    const std::vector<std::uint8_t> calm = ranks::gather(find_calm(mesh));
    if (std::ranges::count(calm, 1) == 0) return wake_all(mesh);
    find_neighbours(mesh);
    std::vector<std::uint8_t> asleep(mesh.blocks());
    std::vector<int> drowsy;
    for (int b = 0; b < mesh.blocks(); ++b) {
      asleep[b] = all_around(b, calm) ? 1 : 0;
      if (asleep[b] > mesh.asleep()[b]) drowsy.push_back(b);
    }
    copy_to_other_stages(mesh, std::move(drowsy));
    all_asleep_ = ranks::gather(asleep);
    mesh.set_asleep(std::move(asleep));
  }

  void accept_step() override {
    skipped_ += static_cast<double>(std::ranges::count(all_asleep_, 1));
  }

 private:
  void wake_all(Mesh& mesh) {
    all_asleep_.clear();
    mesh.set_asleep(std::vector<std::uint8_t>(mesh.blocks(), 0));
  }

  bool all_around(int b, const std::vector<std::uint8_t>& flags) const {
    return std::ranges::all_of(neighbours_[b], [&](int id) { return flags[id] != 0; });
  }

  void find_neighbours(const Mesh& mesh) {
    if (std::exchange(generation_, mesh.generation()) == mesh.generation()) return;
    neighbours_.assign(mesh.blocks(), {});
    std::vector<Neighbour> near;
    for (int b = 0; b < mesh.blocks(); ++b) {
      mesh.tree().find_near(mesh.location(b), 0, near);
      for (const Neighbour& other : near) neighbours_[b].push_back(other.id);
    }
  }

  // Nothing has changed in or around a block that slept among sleepers.
  std::vector<std::uint8_t> find_calm(Mesh& mesh) {
    Array<Tally>& restless = mesh.tallies();
    restless.resize(mesh.blocks());
    const FindRestless kernel{comparison(mesh, fluid_), tolerance_, restless.span()};
    par_for("glance", mesh.blocks(), Glance{kernel, mesh.shape().cells - Int3{1, 1, 1}});
    std::vector<Tally> found = restless.to_vector();
    std::vector<int> doubtful;
    for (int b = 0; b < mesh.blocks(); ++b) {
      if (found[b] == 0 && (all_asleep_.empty() || !all_around(b, all_asleep_)))
        doubtful.push_back(b);
    }
    if (ranks::combined(std::ssize(doubtful), ranks::Combine::max) > 0) {
      mesh.fill_ghosts();
      listed_.assign(std::move(doubtful));
      Loop<no_ghost>::outer("find restless", mesh.space(listed_, Domain::entire), kernel);
      found = restless.to_vector();
    }
    std::vector<std::uint8_t> calm(found.size());
    std::ranges::transform(found, calm.begin(), [](Tally departs) { return departs == 0 ? 1 : 0; });
    return calm;
  }

  void copy_to_other_stages(const Mesh& mesh, std::vector<int> blocks) {
    if (blocks.empty()) return;
    listed_.assign(std::move(blocks));
    for (const Field field : mesh.fields().select(&FieldSpec::staged)) {
      for (const Part copy : {Part::copy0, Part::copy1, Part::copy2}) {
        if (copy != mesh.current()) copy_field(mesh, listed_, field, mesh.current(), copy);
      }
    }
  }

  const Fluid& fluid_;
  Real tolerance_;
  double& skipped_;
  bool allowed_ = false;  // by every package
  std::int64_t generation_ = -1;
  std::vector<std::vector<int>> neighbours_;  // of this rank's blocks, themselves included
  std::vector<std::uint8_t> all_asleep_;      // by id; empty if none is
  BlockList listed_;
};

}  // namespace

void register_sleep(Reader& reader, Registry& registry) {
  const SleepKeys keys = reader.read(schema);
  const Fluid& fluid = registry.require<Fluid>();
  const auto derive = [&fluid](const Mesh& mesh, Field field) {
    for (const Partition& blocks : mesh.partitions())
      Loop<no_ghost>::outer("departure", mesh.space(blocks.all, Domain::entire),
                            Departure{comparison(mesh, fluid), mesh.view(field)});
  };
  registry.fields.add({.name = "c.c.cell_delta_999999", .unit = "1", .derive = derive});
  double& skipped = registry.ledger["blocks_skipped"];
  registry.columns.push_back(
      {"blocks_skipped", "hydro", false, [&skipped](Mesh& /*mesh*/) { return skipped; }});
  if (!keys.on) return;
  auto package = std::make_unique<Sleep>(fluid, 0.01 * keys.threshold, skipped);
  registry.on_build([&registry, &sleep = *package] {
    sleep.set_allowed(!registry.any_package(&Traits::allows_sleep, false));
  });
  registry.packages.push_back(std::move(package));
}

}  // namespace tumult
