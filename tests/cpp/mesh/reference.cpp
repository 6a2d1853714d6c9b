#include "reference.hpp"

namespace tumult::test {
namespace {

constexpr Int3 ones{1, 1, 1};

int wrapped(int index, int period) { return (index % period + period) % period; }

Int3 scaled(const Shape& shape, const Int3& size, int levels) {
  return size * (ones + ((1 << levels) - 1) * shape.used());
}

}  // namespace

Reference::Reference(const Mesh& mesh)
    : spec_(mesh.spec()),
      fields_(mesh.fields()),
      leaves_(mesh.neighbourhood().all_leaves()),
      ids_(record_of(mesh).ids),
      finest_blocks_({{}, scaled(spec_.shape, spec_.root_blocks(), spec_.top_level)}),
      leaf_at_(finest_blocks_.size) {
  for (int id = 0; id < static_cast<int>(leaves_.size()); ++id) {
    const Int3 size = scaled(spec_.shape, ones, spec_.top_level - leaves_[id].level);
    for_each_point(Box{{}, size}.moved(size * leaves_[id].index),
                   [&](const Int3& block) { leaf_at_[finest_blocks_.offset(block)] = id; });
  }
}

double Reference::given(Site site) const {
  if (fields_[site.variable.field].has(flag::sparse) && !ids_[site.block].has(site.variable.id))
    return 0;
  for (int axis = 0; axis < spec_.shape.dimensions; ++axis) {
    if (spec_.periodic(axis)) site.index[axis] %= spec_.cells[axis] << site.level;
  }
  return noise(site);
}

double Reference::value(Site site) {
  const FieldSpec& field = fields_[site.variable.field];
  const int direction = element_count(field.centring) == 3 ? site.element : site.component;
  double sign = 1;
  for (int axis = 0; axis < spec_.shape.dimensions; ++axis) {
    int& i = site.index[axis];
    const int cells = spec_.cells[axis] << site.level, centred = 1 - site.stagger[axis];
    if (spec_.periodic(axis)) i = wrapped(i, cells);
    if (i >= 0 && i <= cells - centred) continue;
    if (spec_.boundaries[2 * axis + (i < 0 ? 0 : 1)] == "reflecting") {
      i = (i < 0 ? 0 : 2 * cells) - centred - i;
      if (field.has(flag::vector) && direction == axis) sign = -sign;
    } else {
      i = i < 0 ? 0 : cells - centred;
    }
  }
  return sign * inside(site);
}

double Reference::inside(Site site) {
  const Layout points({{}, scaled(spec_.shape, spec_.cells, site.level) + spec_.shape.used()});
  std::vector<double>& array = known_[{site.variable.field.index, site.variable.id, site.element,
                                       site.component, site.level}];
  array.resize(points.size, NAN);
  double& known = array[points.offset(site.index)];
  if (!std::isnan(known)) return known;
  site.block = owner(site);
  const int finer = leaves_[site.block].level - site.level;
  return known = finer > 0 ? restricted(site) : finer < 0 ? prolonged(site) : given(site);
}

// The finest of the leaves that touch the point, and of those the first.
int Reference::owner(const Site& site) const {
  int best = -1;
  for_each_point({-1 * site.stagger, ones}, [&](const Int3& nudge) {
    Int3 block{};
    for (int axis = 0; axis < spec_.shape.dimensions; ++axis) {
      const int cells = spec_.cells[axis] << spec_.top_level;
      const int cell = (site.index[axis] << (spec_.top_level - site.level)) + nudge[axis];
      if (!spec_.periodic(axis) && (cell < 0 || cell >= cells)) return;
      block[axis] = wrapped(cell, cells) / spec_.shape.cells[axis];
    }
    const int id = leaf_at_[finest_blocks_.offset(block)];
    if (best < 0 || std::pair(-leaves_[id].level, id) < std::pair(-leaves_[best].level, best))
      best = id;
  });
  return best;
}

double Reference::restricted(const Site& site) {
  const Box children{{}, ones + spec_.shape.used() - site.stagger};
  Site child = site;
  ++child.level;
  double sum = 0;
  for_each_point(children, [&](const Int3& which) {
    child.index = 2 * site.index + which;
    sum += value(child);
  });
  return sum / children.size();
}

double Reference::prolonged(const Site& site) {
  const Int3 odd{site.index.x & 1, site.index.y & 1, site.index.z & 1};
  const Int3 first{site.index.x / 2, site.index.y / 2, site.index.z / 2};
  const Box parents{first, first + ones + odd * site.stagger};
  const bool sloped = fields_[site.variable.field].prolongation == Prolongation::minmod;
  const auto coarse = [&](const Int3& index) {
    Site parent = site;
    --parent.level;
    parent.index = index;
    return value(parent);
  };
  double sum = 0;
  for_each_point(parents, [&](const Int3& parent) {
    const double centre = coarse(parent);
    sum += centre;
    for (int axis = 0; sloped && axis < spec_.shape.dimensions; ++axis) {
      if (site.stagger[axis] == 1) continue;
      const double below = centre - coarse(parent - unit(axis));
      const double above = coarse(parent + unit(axis)) - centre;
      if (below * above > 0)
        sum += (odd[axis] - 0.5) / 2 * (abs(below) < abs(above) ? below : above);
    }
  });
  return sum / parents.size();
}

std::vector<IdSet> random_ids(const MeshSpec& spec, const Leaves& leaves, unsigned seed) {
  bool wide_ghosts = false;
  for (int axis = 0; axis < spec.shape.dimensions; ++axis)
    wide_ghosts = wide_ghosts || 2 * spec.shape.ghosts > spec.shape.cells[axis];
  std::mt19937 random(seed);
  std::vector<IdSet> ids;
  for (const Location& leaf : leaves)
    ids.push_back({wide_ghosts && leaf.level < spec.top_level ? 7 : 1 + random() % 7});
  return ids;
}

}  // namespace tumult::test
