#include "exec/loops.hpp"
#include "mesh/update.hpp"
#include "sandbox.hpp"

namespace tumult::test {
namespace {

class Fluxes : public testing::TestWithParam<Case> {};
INSTANTIATE_TEST_SUITE_P(Meshes, Fluxes,
                         testing::Values(Case{"line", {4, 1, 1}, {3, 1, 1}, 2, 3, "PP"},
                                         Case{"plane", {14, 8, 1}, {2, 3, 1}, 4, 2, "PPPP"},
                                         Case{"box", {4, 6, 8}, {2, 2, 1}, 2, 2, "PPPPPP"}),
                         testing::PrintToStringParamName());

constexpr unsigned state = flag::independent | flag::fill_ghost;

// The same on both sides of a face between blocks of one level.
double face_noise(const MeshSpec& spec, Site site) {
  for (int axis = 0; axis < 3; ++axis) site.index[axis] %= spec.cells[axis] << site.level;
  site.block = 0;
  return noise(site);
}

void step(Mesh& mesh, Field field, Real dt) {
  const Part in = mesh.current(), out = in == Part::copy0 ? Part::copy2 : Part::copy0;
  mesh.correct_fluxes();
  for (const Partition& partition : mesh.partitions())
    apply_fluxes(mesh, partition, {.start = in, .in = in, .out = out, .dt = dt}, field);
  mesh.set_current(out);
}

TEST_P(Fluxes, ConserveAcrossLevelsAndThroughRemeshing) {
  MeshSpec spec = GetParam().spec();
  spec.packs_per_rank = 3;
  Fields fields;
  const Field q =
      fields.add({.name = "q", .components = 2, .flags = state | flag::with_fluxes | flag::sparse});
  fields.set_sparse_ids(2, q);
  Sandbox box(spec, fields, random_leaves(spec, 2));
  Mesh& mesh = box.mesh;
  fill(mesh, {q}, noise);
  const auto totals = [&] {
    return std::array{integrate(mesh, {q, 0}, 0), integrate(mesh, {q, 0}, 1),
                      integrate(mesh, {q, 1}, 0), integrate(mesh, {q, 1}, 1)};
  };
  const std::array before = totals();
  std::mt19937 random(3);
  for (int cycle = 0; cycle < 5; ++cycle) {
    fill(mesh, {fields.flux_of(q)}, [&](const Site& site) { return face_noise(spec, site); });
    step(mesh, q, 0.01_r);
    adapt(mesh, random_votes(mesh, random));
  }
  const std::array after = totals();
  for (std::size_t n = 0; n < before.size(); ++n) EXPECT_NEAR(after[n], before[n], rounding);
}

TEST_P(Fluxes, OfALinearProfileGiveItsDivergence) {
  MeshSpec spec = GetParam().spec();
  spec.boundaries.fill("outflow");
  spec.high = {2, 1, 0.5};
  Fields fields;
  const Field q = fields.add({.name = "q", .flags = state | flag::with_fluxes});
  Sandbox box(spec, fields, random_leaves(spec, 5));
  fill(box.mesh, {q}, noise);
  fill(box.mesh, {fields.flux_of(q)}, [&](const Site& site) {
    return (1 + site.element) * dot(site.position * spec.high, Position{1, 1, 1});
  });
  step(box.mesh, q, 0.01_r);
  const int divergence = spec.shape.dimensions * (spec.shape.dimensions + 1) / 2;
  EXPECT_TRUE(matches(box.mesh, {q}, Domain::interior,
                      [&](const Site& site) { return noise(site) - 0.01 * divergence; }));
}

// The circulation around each coarse face must be that around the fine ones on it, or a field that
// is advanced by the curl of its edges would gain a divergence. So every coarse edge that lies
// along a finer block takes the mean of that block's, and all others stay as they are.
TEST_P(Fluxes, OnEdgesAreThoseOfTheFinestBlockThatHasThem) {
  const MeshSpec spec = GetParam().spec();
  Fields fields;
  const Field edges = fields.add({.name = "e", .centring = Centring::edge, .flags = flag::flux});
  Sandbox box(spec, fields, random_leaves(spec, 2));
  std::mt19937 random(4);
  adapt(box.mesh, random_votes(box.mesh, random));
  const Leaves leaves = box.mesh.neighbourhood().all_leaves();
  const auto is_held = [&](const Site& site) {
    const Box points = spec.shape.interior(Centring::edge, site.element);
    return std::ranges::any_of(leaves, [&](const Location& leaf) {
      bool within = leaf.level == site.level;
      for (int axis = 0; axis < spec.shape.dimensions && within; ++axis) {
        const int period = spec.cells[axis] << site.level;
        within = (site.index[axis] - leaf.index[axis] * spec.shape.cells[axis] + period) % period <
                 points.hi[axis];
      }
      return within;
    });
  };
  fill(box.mesh, {edges}, [&](const Site& site) { return face_noise(spec, site); });
  box.mesh.correct_fluxes();
  std::int64_t corrected = 0;
  EXPECT_TRUE(matches(box.mesh, {edges}, Domain::interior, [&](const Site& site) {
    Site first = site;
    ++first.level;
    first.index = 2 * site.index;
    if (!is_held(first)) return face_noise(spec, site);
    ++corrected;
    Site second = first;
    second.index = first.index + spec.shape.used() * unit(site.element);
    return 0.5 * (face_noise(spec, first) + face_noise(spec, second));
  }));
  EXPECT_GT(ranks::combined(corrected, ranks::Combine::sum), 0);
}

// Tells apart the faces of a side, and is the mean of its values on the fine faces of a coarse one.
TUMULT_INLINE Real tilted(const Geometry& geometry, int axis, const Int3& face) {
  Position at = geometry.centre(face);
  at[axis] = 0;
  return static_cast<Real>(dot(at, Position{1, 2, 4}));
}

// Writes fluxes on the sides that meet a coarser block, or counts the wrong ones on those that meet
// finer blocks.
int visit_sides(const Mesh& mesh, Field field, bool write) {
  const FieldView view = mesh.view(field, Part::sides);
  const DeviceSpan<const BlockInfo> info = mesh.info().device();
  const Shape shape = mesh.shape();
  const Box cells = shape.interior();
  const Array<int> wrong(std::vector<int>(std::size_t{1} * mesh.blocks() * cells.size()));
  const DeviceSpan<int> flags = wrong.span();
  par_for(
      "visit sides", mesh.blocks(), cells, TUMULT_LAMBDA(int b, const Int3& cell) {
        const Surroundings around = info[b].surroundings;
        for (const int side : IdSet{write ? around.coarser_sides : around.finer_sides}) {
          if (cell[side / 2] != 0) continue;
          Real& flux = view.slot(b)[shape.side_offset(side, cell)];
          const Real expected = tilted(info[b].geometry, side / 2, cell);
          if (write) flux = expected + side % 2;
          flags[b * cells.size() + Layout(cells).offset(cell)] +=
              abs(flux - (expected + 1 - side % 2)) <= rounding ? 0 : 1;
        }
      });
  int count = 0;
  for (const int flag : wrong.to_vector()) count += flag;
  return static_cast<int>(ranks::combined(count, ranks::Combine::sum));
}

TEST_P(Fluxes, OfAFusedFieldAreAveragedOntoCoarseSides) {
  const MeshSpec spec = GetParam().spec();
  Fields fields;
  const Field q = fields.add({.name = "q", .flags = state | flag::fused});
  Sandbox box(spec, fields, random_leaves(spec, 2));
  visit_sides(box.mesh, q, true);
  EXPECT_GT(visit_sides(box.mesh, q, false), 0);
  box.mesh.correct_fluxes();
  EXPECT_EQ(visit_sides(box.mesh, q, false), 0);
}

}  // namespace
}  // namespace tumult::test
