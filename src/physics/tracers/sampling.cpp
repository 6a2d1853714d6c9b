#include "physics/tracers/sampling.hpp"

#include "exec/loops.hpp"

namespace tumult {
namespace {

// A point in one of this rank's blocks.
struct Site {
  int point, block;
  Int3 cell;
  Position offset;  // from the cell's centre, in cells; 0 along unused axes
};

template <class ValueAt>
TUMULT_INLINE double interpolated(const Site& site, const ValueAt& value_at) {
  const Real centre = value_at(site.cell);
  Position slope{};
  for (int axis = 0; axis < 3; ++axis) {
    if (site.offset[axis] != 0)
      slope[axis] = minmod(centre - value_at(site.cell - unit(axis)),
                           value_at(site.cell + unit(axis)) - centre);
  }
  return centre + dot(slope, site.offset);
}

struct FieldSampler {
  FieldView field;
  int id, component;

  TUMULT_INLINE Position operator()(const Site& site) const {
    if (field.slot(site.block, id) == nullptr) return {};
    const BlockView q = field(site.block, id);
    return {interpolated(site, [&](const Int3& cell) { return q(cell, component); }), 0, 0};
  }
};

struct VelocitySampler {
  FluidView state;

  TUMULT_INLINE Position operator()(const Site& site) const {
    const FluidBlock fluid = state(site.block);
    Position velocity{};
    for (int c = 0; c < 3; ++c) {
      velocity[c] = interpolated(site, [&](const Int3& cell) {
        Real density = 0;
        for (const int id : fluid.ids) density += fluid.mass(id)(cell);
        return fluid.momentum(cell, c) / density;
      });
    }
    return velocity;
  }
};

struct Answer {
  std::int64_t point;
  Position value;
};

template <class Sampler>
struct AnswerSites {
  Sampler sampler;
  DeviceSpan<Site> sites;
  DeviceSpan<Answer> answers;

  TUMULT_INLINE void operator()(std::int64_t n) const {
    answers[n] = {sites[n].point, sampler(sites[n])};
  }
};

template <class Sampler>
std::vector<Position> sample_with(const Mesh& mesh, const Sampler& sampler,
                                  std::span<const Position> points) {
  std::vector<Site> own;
  for (int n = 0; n < std::ssize(points); ++n) {
    Site site{n, block_at(mesh, points[n]) - mesh.first_id(), {}, {}};
    if (site.block < 0 || site.block >= mesh.blocks()) continue;
    const Geometry& geometry = mesh.info().host()[site.block].geometry;
    for (int axis = 0; axis < mesh.shape().dimensions; ++axis) {
      const double cells = mesh.shape().cells[axis];
      const double index =
          min(max((points[n][axis] - geometry.middle[axis]) / geometry.width[axis] -
                      geometry.corner[axis],
                  0.0),
              cells);
      site.cell[axis] = static_cast<int>(min(index, cells - 1));
      site.offset[axis] = index - (site.cell[axis] + 0.5);
    }
    own.push_back(site);
  }
  const Array<Site> sites(own);
  const Array<Answer> answers(own.size());
  par_for("sample", std::ssize(own), AnswerSites<Sampler>{sampler, sites.span(), answers.span()});
  std::vector<Position> values(points.size());
  for (const Answer& answer : ranks::gather(answers.to_vector()))
    values[answer.point] = answer.value;
  return values;
}

}  // namespace

int block_at(const Mesh& mesh, const Position& point) {
  const MeshSpec& spec = mesh.spec();
  Location finest{spec.top_level, {}};
  for (int axis = 0; axis < spec.shape.dimensions; ++axis) {
    const double across = spec.root_blocks()[axis] << spec.top_level;
    const double index =
        across * (point[axis] - spec.low[axis]) / (spec.high[axis] - spec.low[axis]);
    finest.index[axis] = static_cast<int>(min(max(index, 0.0), across - 1));
  }
  return mesh.tree().leaf_at(finest);
}

std::vector<double> sample(const Mesh& mesh, const Variable& variable, int component,
                           std::span<const Position> points) {
  const int phase = variable.phases > 1 ? component : 0;
  std::vector<double> values;
  for (const Position& value : sample_with(
           mesh, FieldSampler{mesh.view(variable.field), variable.id + phase, component - phase},
           points))
    values.push_back(value.x);
  return values;
}

std::vector<Position> sample_velocity(const Mesh& mesh, const Fluid& fluid, Part copy,
                                      std::span<const Position> points) {
  return sample_with(mesh, VelocitySampler{fluid.view(mesh, copy)}, points);
}

}  // namespace tumult
