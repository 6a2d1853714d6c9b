#include "physics/common/magnetic.hpp"

#include <algorithm>

#include "exec/loops.hpp"

namespace tumult {
namespace {

using Points = Loop<mixed_centring>;

template <int axis>
struct SubtractCurl {
  FieldView from, edges, result;
  int component;
  DeviceSpan<const BlockInfo> info;
  Int3 used;

  TUMULT_INLINE void operator()(const Points::Range& faces, int b) const {
    const BlockView before = from(b).element(axis), after = result(b).element(axis),
                    around = edges(b);
    const Real3 inverse_width = info[b].inverse_width;
    const Radial radial = info[b].geometry.radial;
    const auto subtract = [&](const auto& bend) {
      inner(faces, [&](auto at) {
        after(at) = before(at, component) -
                    curl_on_face<axis>(around, at.ijk, used, inverse_width, bend(at));
      });
    };
    if (axis == 1 && radial.power > 0)
      return subtract([&](auto at) { return half_curvature({1, radial.first}, at.ijk.x); });
    subtract([](auto /*at*/) { return 0.0_r; });
  }
};

template <int axis>
void subtract_along(const Mesh& mesh, const Magnetic& magnetic, Field from, int component) {
  const SubtractCurl<axis> kernel{mesh.view(from),           mesh.view(magnetic.electric),
                                  mesh.view(magnetic.field), component,
                                  mesh.info().device(),      mesh.shape().used()};
  for (const Partition& blocks : mesh.partitions()) {
    Points::outer("subtract curl",
                  mesh.space(blocks.all, Domain::interior, 0, {Centring::face, axis}), kernel);
  }
}

struct FillFaces {
  Pack pack;
  Field field;
  int element;
  Real value;

  TUMULT_INLINE void operator()(const Points::Range& faces, int b) const {
    const BlockView own = pack.view(field)(b).element(element);
    inner(faces, [&](auto at) { own(at) = value; });
  }
};

struct Largest {
  FieldView field;
  DeviceSpan<const BlockInfo> info;
  Int3 used;
  Tally* results;

  TUMULT_INLINE void operator()(const Points::Range& cells, int b) const {
    const FieldOnFaces faces{field(b), used};
    const BlockInfo block = info[b];
    const Real3& inverse = block.inverse_width;
    const Real width = 1 / max(inverse.x, max(inverse.y, inverse.z));
    inner_tally(cells, Max<Tally>(), &results[0],
                [&](auto at) { return ordered_key(abs(width * faces.divergence(at.ijk, block))); });
    inner_tally(cells, Max<Tally>(), &results[1],
                [&](auto at) { return ordered_key(faces.energy(at.ijk)); });
  }
};

}  // namespace

void subtract_curl(const Mesh& mesh, const Magnetic& magnetic, Field from, int component) {
  subtract_along<0>(mesh, magnetic, from, component);
  subtract_along<1>(mesh, magnetic, from, component);
  subtract_along<2>(mesh, magnetic, from, component);
}

void fill_tangential_ghosts(const BoundaryWork& work, const Shape& shape, const Magnetic& magnetic,
                            const Position& field) {
  if (std::ranges::count(work.fields.host(), magnetic.field) == 0) return;
  for (const int element : IdSet::first(3) - IdSet::only(work.side / 2)) {
    IndexSpace ghosts = work.ghosts;
    ghosts.box = faces_beyond(shape, work.side, element);
    Points::outer("inflow field", ghosts,
                  FillFaces{work.pack, magnetic.field, element,
                            static_cast<Real>(field[element] / magnetic.unit)});
  }
}

FieldExtremes field_extremes(const Mesh& mesh, const Magnetic& magnetic) {
  mesh.tallies().assign(std::vector<Tally>{0, 0});
  const Largest kernel{mesh.view(magnetic.field), mesh.info().device(), mesh.shape().used(),
                       mesh.tallies().data()};
  for (const Partition& blocks : mesh.partitions())
    Points::outer("field extremes", mesh.space(blocks.all), kernel);
  std::vector<Tally> keys = mesh.tallies().to_vector();
  ranks::combine(keys, ranks::Combine::max);
  return {from_ordered_key(keys[0]), std::sqrt(2 * from_ordered_key(keys[1]))};
}

}  // namespace tumult
