#include "exec/loops.hpp"
#include "reference.hpp"

namespace tumult::test {
namespace {

class Exchange : public testing::TestWithParam<Case> {};
INSTANTIATE_TEST_SUITE_P(Meshes, Exchange, testing::ValuesIn(all_cases()),
                         testing::PrintToStringParamName());

TEST_P(Exchange, FollowsTheRulesAtEveryPoint) {
  const MeshSpec spec = GetParam().spec();
  for (unsigned seed = 0; seed < (spec.shape.dimensions == 3 ? 2 : 8); ++seed) {
    const Leaves leaves = random_leaves(spec, seed);
    Sandbox box(spec, sample_fields(seed % 2 == 0), leaves, random_ids(spec, leaves, seed));
    const std::vector<Field> fields = box.fields.with(flag::fill_ghost);
    Reference reference(box.mesh);
    fill(box.mesh, fields, [&](const Site& site) { return reference.given(site); });
    box.mesh.fill_ghosts();
    EXPECT_TRUE(matches(box.mesh, fields, Domain::entire,
                        [&](const Site& site) { return reference.value(site); }))
        << "seed " << seed;
  }
}

// The plans of most blocks then date from an earlier mesh, and many have been struck out.
TEST_P(Exchange, FollowsThemAfterEachOfManyRemeshings) {
  MeshSpec spec = GetParam().spec();
  if (spec.shape.dimensions < 3) spec.cells.x *= 4;
  Sandbox box(spec, sample_fields(spec.shape.dimensions < 3), random_leaves(spec, 3));
  const std::vector<Field> fields = box.fields.with(flag::fill_ghost);
  std::mt19937 random(8);
  for (int round = 0; round < (spec.shape.dimensions == 3 ? 3 : 14); ++round) {
    adapt(box.mesh, random_votes(box.mesh, random));
    Reference reference(box.mesh);
    fill(box.mesh, fields, [&](const Site& site) { return reference.given(site); });
    box.mesh.fill_ghosts();
    ASSERT_TRUE(matches(box.mesh, fields, Domain::entire,
                        [&](const Site& site) { return reference.value(site); }))
        << "round " << round;
  }
}

TEST_P(Exchange, EarlyPartitionsAreWholeWhileMessagesTravel) {
  MeshSpec spec = GetParam().spec();
  spec.pack_size = 3;
  Sandbox box(spec, sample_fields(spec.shape.dimensions < 3), random_leaves(spec, 11));
  Mesh& mesh = box.mesh;
  const std::vector<Field> fields = box.fields.with(flag::fill_ghost);
  Reference reference(mesh);
  fill(mesh, fields, [&](const Site& site) { return reference.given(site); });
  std::vector<bool> early(mesh.total_blocks());
  for (const Partition& partition : mesh.partitions()) {
    for (const int b : partition.all.host()) early[id_of(mesh, b)] = partition.early;
  }
  int calls = 0, wrong = 0;
  mesh.fill_ghosts_while(mesh.current(), [&] {
    ++calls;
    visit(mesh, fields, Domain::entire, [&](const Site& site, Real value) {
      if (early[site.block] && !(abs(value - reference.value(site)) <= rounding)) ++wrong;
    });
  });
  EXPECT_EQ(calls, 1);
  EXPECT_EQ(wrong, 0);
  EXPECT_TRUE(matches(mesh, fields, Domain::entire,
                      [&](const Site& site) { return reference.value(site); }));
}

// A block's ghosts reach past a finer neighbour to ever finer blocks.
TEST(WideGhosts, AverageAnyNumberOfLevels) {
  MeshSpec spec = Case{"", {4, 4, 1}, {3, 1, 1}, 4, 5, "OOOO"}.spec();
  spec.static_regions = {{{0.66, 0, 0}, {0.665, 0.01, 1}, 5}};
  Sandbox box(spec, sample_fields(true), static_leaves(spec));
  const std::vector<Field> fields = box.fields.with(flag::fill_ghost);
  Reference reference(box.mesh);
  fill(box.mesh, fields, [&](const Site& site) { return reference.given(site); });
  box.mesh.fill_ghosts();
  EXPECT_TRUE(matches(box.mesh, fields, Domain::entire,
                      [&](const Site& site) { return reference.value(site); }));
}

// Sets one field's ghosts to 10 plus the number of the side.
void mark_side(const BoundaryWork& work, Field field) {
  const Pack pack = work.pack;
  const Real mark = static_cast<Real>(10 + work.side);
  Loop<>::outer(
      "mark side", work.ghosts, TUMULT_LAMBDA(const Loop<>::Range& ghosts, int b) {
        const BlockView q = pack(b)[field];
        inner(ghosts, [&](auto at) { q(at) = mark; });
      });
}

TEST(Boundary, AHookOverwritesOutflowValuesOnItsSidesOnly) {
  const MeshSpec spec = Case{"", {6, 4, 1}, {2, 3, 1}, 2, 3, "HROH"}.spec();
  const Field marked = sample_fields(false).find("steps").value();
  MeshHooks hooks;
  hooks.boundaries["hook"] = [&](const BoundaryWork& work) { mark_side(work, marked); };
  Sandbox box(spec, sample_fields(false), random_leaves(spec, 3), {}, hooks);
  const std::vector<Field> fields = box.fields.with(flag::fill_ghost);
  Reference reference(box.mesh);
  fill(box.mesh, fields, [&](const Site& site) { return reference.given(site); });
  box.mesh.fill_ghosts();
  EXPECT_TRUE(matches(box.mesh, fields, Domain::entire, [&](const Site& site) {
    if (site.variable.field == marked && site.position.y > 1) return 13.0;
    if (site.variable.field == marked && site.position.x < 0) return 10.0;
    return reference.value(site);
  }));
}

TEST(Partitions, CoverEachBlockOnceAndAreSortedByContent) {
  MeshSpec spec = Case{"", {4, 4, 1}, {6, 5, 1}, 2, 2, "PPOO"}.spec();
  const Leaves leaves = random_leaves(spec, 1);
  for (const auto& [size, per_rank] : {std::pair{-1, 1}, {-1, 4}, {1, 1}, {7, 2}, {INT32_MAX, 1}}) {
    spec.pack_size = size;
    spec.packs_per_rank = per_rank;
    const Sandbox box(spec, sample_fields(false), leaves, random_ids(spec, leaves, 1));
    const Mesh& mesh = box.mesh;
    const int most = size > 0 ? min(size, mesh.blocks()) : ceil_div(mesh.blocks(), per_rank);
    std::vector<int> listed(mesh.blocks()), sorted(mesh.blocks());
    for (const Partition& partition : mesh.partitions()) {
      EXPECT_LE(partition.all.size(), most);
      for (const int b : partition.all.host()) ++listed[b];
      for (const int b : partition.by_kind[0].host()) ++sorted[b];
    }
    EXPECT_EQ(listed, std::vector<int>(mesh.blocks(), 1));
    EXPECT_EQ(sorted, listed);
    const int parts = ranks::count() > 1 ? 2 : 1;  // a pack's early blocks are launched apart
    EXPECT_LE(static_cast<int>(mesh.partitions().size()), parts * ceil_div(mesh.blocks(), most));
  }
}

}  // namespace
}  // namespace tumult::test
