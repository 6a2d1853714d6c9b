#include "physics/tracers/tracers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "package/names.hpp"
#include "physics/tracers/sampling.hpp"

namespace tumult {
namespace {

const std::string block_prefix = "tracers/", sample_prefix = "particle.sample.";

struct TracerKeys {
  std::vector<double> x1, x2, x3;
  bool advect, history;
  std::vector<std::string> sample_fields;
};

const KeyRules coordinates{.preset = "",
                           .unit = "cm",
                           .help = "The particles' first positions; required on a used axis.",
                           .fixed = true};
const Schema<TracerKeys> schema{
    "tracers/NAME",
    OnResume::may_change,
    {{"x1", &TracerKeys::x1, coordinates},
     {"x2", &TracerKeys::x2, coordinates},
     {"x3", &TracerKeys::x3, coordinates},
     {"advect",
      &TracerKeys::advect,
      {.preset = "true", .help = "Move them with the flow; otherwise they are probes."}},
     {"sample_fields",
      &TracerKeys::sample_fields,
      {.preset = "", .help = "Fields that they carry, as `particle.sample.<field>`."}},
     {"history",
      &TracerKeys::history,
      {.preset = "false",
       .help = "Also give each sampled value a column of the history; at most 100."}}}};

const Schema<Switch> switch_schema{
    "physics",
    OnResume::may_change,
    {{"tracers", &Switch::on, {.preset = "false", .help = "Use `<tracers/NAME>`."}}}};

class Tracers : public Package {
 public:
  // `stored` has three coordinates for each particle, of which the first is NaN once it has left.
  Tracers(const Fluid& fluid, std::vector<double>& stored, bool advect,
          std::map<std::string, Variable> sampled)
      : Package(passive(Phase::observers)),
        fluid_(fluid),
        stored_(stored),
        advect_(advect),
        sampled_(std::move(sampled)) {}

  // The midpoint rule. The velocity halfway through the step is the mean of those at its ends.
  void end_step(Mesh& mesh, Part before, double dt) override {
    if (!advect_) return;
    mesh.fill_ghosts();
    const std::vector<int> ids = remaining();
    const std::vector<Position> starts = positions(ids);
    std::vector<Position> middles = sample_velocity(mesh, fluid_, before, starts);
    for (std::size_t n = 0; n < ids.size(); ++n)
      middles[n] = moved(mesh.spec(), starts[n], 0.5 * dt * middles[n]);
    const std::vector<Position> early = sample_velocity(mesh, fluid_, before, middles),
                                late = sample_velocity(mesh, fluid_, mesh.current(), middles);
    for (std::size_t n = 0; n < ids.size(); ++n) {
      Position end = moved(mesh.spec(), starts[n], 0.5 * dt * (early[n] + late[n]));
      if (!inside(mesh.spec(), end)) end.x = NAN;
      for (int axis = 0; axis < 3; ++axis) stored_[3 * ids[n] + axis] = end[axis];
    }
  }

  Particles collect(Mesh& mesh, const std::vector<std::string>& variables) const {
    std::vector<std::pair<int, int>> order;
    for (const int id : remaining()) order.emplace_back(block_at(mesh, position(id)), id);
    std::ranges::sort(order);
    Particles particles{{}, {{"swarm.id", {}}, {"swarm.x", {}}, {"swarm.y", {}}, {"swarm.z", {}}}};
    std::vector<Position> points;
    for (const auto& [block, id] : order) {
      particles.blocks.push_back(block);
      particles.values["swarm.id"].push_back(id);
      points.push_back(position(id));
      for (int axis = 0; axis < 3; ++axis)
        particles.values[std::string("swarm.") + "xyz"[axis]].push_back(points.back()[axis]);
    }
    for (const std::string& name : variables) {
      const Variable& variable = sampled_.at(name);
      const Activation activation(mesh, variable.field);
      mesh.fill_ghosts();
      std::vector<double>& values = particles.values[name] = {};
      for (int c = 0; c < mesh.fields().components(variable); ++c)
        std::ranges::copy(sample(mesh, variable, c, points), std::back_inserter(values));
    }
    return particles;
  }

  double value(Mesh& mesh, int id, const Variable& variable, int component) const {
    if (std::isnan(position(id).x)) return NAN;
    const Activation activation(mesh, variable.field);
    mesh.fill_ghosts();
    return sample(mesh, variable, component, positions({id}))[0];
  }

  static bool inside(const MeshSpec& spec, const Position& x) {
    for (int axis = 0; axis < spec.shape.dimensions; ++axis) {
      if (!(x[axis] >= spec.low[axis] && x[axis] <= spec.high[axis])) return false;
    }
    return true;
  }

 private:
  Position position(std::size_t id) const {
    return {stored_[3 * id], stored_[3 * id + 1], stored_[3 * id + 2]};
  }

  std::vector<Position> positions(const std::vector<int>& ids) const {
    std::vector<Position> points(ids.size());
    std::ranges::transform(ids, points.begin(), [&](int id) { return position(id); });
    return points;
  }

  std::vector<int> remaining() const {
    std::vector<int> ids(stored_.size() / 3);
    std::iota(ids.begin(), ids.end(), 0);
    std::erase_if(ids, [&](int id) { return std::isnan(position(id).x); });
    return ids;
  }

  // Along the used axes, through periodic boundaries and back from walls.
  static Position moved(const MeshSpec& spec, Position x, const Position& by) {
    for (int axis = 0; axis < spec.shape.dimensions; ++axis) {
      x[axis] += by[axis];
      const bool high = x[axis] > spec.high[axis];
      if (!high && x[axis] >= spec.low[axis]) continue;
      const double wall = high ? spec.high[axis] : spec.low[axis];
      if (spec.periodic(axis))
        x[axis] = (high ? spec.low[axis] : spec.high[axis]) + (x[axis] - wall);
      if (spec.boundaries[2 * axis + (high ? 1 : 0)] == "reflecting") x[axis] = 2 * wall - x[axis];
    }
    return x;
  }

  const Fluid& fluid_;
  std::vector<double>& stored_;
  bool advect_;
  std::map<std::string, Variable> sampled_;
};

std::vector<double> first_positions(Reader& reader, const std::string& block,
                                    const TracerKeys& keys, const MeshSpec& spec) {
  const std::array lists{&keys.x1, &keys.x2, &keys.x3};
  for (int axis = 0; axis < 3; ++axis) {
    const bool needed = axis < spec.shape.dimensions;
    if (lists[axis]->empty() ? needed : lists[axis]->size() != keys.x1.size())
      reader.error(block, fmt::format("x{}", axis + 1), "needs one value for each particle");
  }
  std::vector<double> stored;
  for (std::size_t n = 0; n < keys.x1.size() && !reader.has_errors_in(block); ++n) {
    Position x = 0.5 * (spec.low + spec.high);
    for (int axis = 0; axis < 3; ++axis)
      stored.push_back(x[axis] = lists[axis]->empty() ? x[axis] : (*lists[axis])[n]);
    if (!Tracers::inside(spec, x))
      reader.error(block, "x1",
                   fmt::format("particle {}, at ({:g}, {:g}, {:g}), lies outside the mesh", n, x.x,
                               x.y, x.z));
  }
  return stored;
}

// A material's field without a number stands for those of all materials.
std::map<std::string, Variable> find_sampled(Reader& reader, const std::string& block,
                                             const TracerKeys& keys, const Fields& fields) {
  std::map<std::string, Variable> sampled;
  for (const std::string& given : keys.sample_fields) {
    bool found = false;
    for (const Variable& variable : fields.variables()) {
      const FieldSpec& spec = fields[variable.field];
      if (!spec.has_cell_ghosts() ||
          (fields.name(variable) != dotted_name(given) && spec.name != dotted_name(given)))
        continue;
      sampled[sample_prefix + fields.name(variable)] = variable;
      found = true;
    }
    if (!found) reader.error(block, "sample_fields", "there is no field " + in_quotes(given));
  }
  return sampled;
}

void add_columns(Reader& reader, Registry& registry, const std::string& block,
                 const Tracers& tracers, int count,
                 const std::map<std::string, Variable>& sampled) {
  int columns = 0;
  for (const auto& [name, variable] : sampled) {
    const int components = registry.fields.components(variable);
    for (int n = 0; n < count * components; ++n) {
      if (++columns > 100) return reader.error(block, "history", "would add more than 100 columns");
      const std::string label = fmt::format(
          "{}_{}.{}{}", block.substr(block_prefix.size()), n / components,
          registry.fields.name(variable), components > 1 ? fmt::format("_{}", n % components) : "");
      registry.columns.push_back(
          {label, "tracers", true, [&tracers, n, components, field = variable](Mesh& mesh) {
             return tracers.value(mesh, n / components, field, n % components);
           }});
    }
  }
}

}  // namespace

void register_tracers(Reader& reader, Registry& registry) {
  if (!reader.read(switch_schema).on) return;
  for (const std::string& block : reader.blocks_starting_with(block_prefix)) {
    const TracerKeys keys = reader.read(schema, block);
    const std::string name = block.substr(block_prefix.size());
    if (!is_free_name(name, registry))
      reader.error(block, "", std::string("the name must be new, and ") + name_rule);
    std::vector<double>& stored =
        registry.arrays.try_emplace(block, first_positions(reader, block, keys, registry.mesh_spec))
            .first->second;
    const std::map<std::string, Variable> sampled =
        find_sampled(reader, block, keys, registry.fields);
    auto tracers =
        std::make_unique<Tracers>(registry.require<Fluid>(), stored, keys.advect, sampled);
    Swarm& swarm = registry.swarms[name];
    for (const auto& [variable, field] : sampled) swarm.variables.push_back(variable);
    swarm.collect = [&own = *tracers](Mesh& mesh, const std::vector<std::string>& variables) {
      return own.collect(mesh, variables);
    };
    if (keys.history)
      add_columns(reader, registry, block, *tracers, static_cast<int>(stored.size() / 3), sampled);
    registry.packages.push_back(std::move(tracers));
  }
}

}  // namespace tumult
