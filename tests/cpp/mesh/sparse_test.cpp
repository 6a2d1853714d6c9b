#include <tuple>

#include "exec/loops.hpp"
#include "sandbox.hpp"

namespace tumult::test {
namespace {

const Field material{0};

Fields two_materials() {
  Fields fields;
  fields.add({.name = "material", .flags = flag::independent | flag::fill_ghost | flag::sparse});
  fields.set_sparse_ids(2, material);
  return fields;
}

TEST(HeldBy, GivesAFieldOnlyToSomeBlocksAndZerosToTheirGhosts) {
  Fields fields = two_materials();
  const Field extra = fields.add({.name = "extra",
                                  .flags = flag::independent | flag::fill_ghost,
                                  .held_by = {IdSet::only(1)}});
  const MeshSpec spec = Case{"line", {4, 1, 1}, {4, 1, 1}, 2, 0, "PP"}.spec();
  const IdSet without = IdSet::only(0), with = IdSet::first(2);
  Sandbox box(spec, fields, static_leaves(spec), {without, with, with, without});
  Mesh& mesh = box.mesh;
  for (int b = 0; b < mesh.blocks(); ++b)
    upload(mesh, {extra}, {&b, 1}, spec.shape.entire(), std::vector<Real>(8, 1));
  mesh.touch();
  mesh.fill_ghosts();
  const std::vector<std::vector<Real>> expected{std::vector<Real>(8, -1),
                                                {0, 0, 1, 1, 1, 1, 1, 1},
                                                {1, 1, 1, 1, 1, 1, 0, 0},
                                                std::vector<Real>(8, -1)};
  for (int b = 0; b < mesh.blocks(); ++b)
    EXPECT_EQ(download(mesh, {extra}, {&b, 1}, spec.shape.entire(), -1), expected[id_of(mesh, b)]);
}

TEST(Fields, AnIntensiveFieldCannotHaveFluxes) {
  Fields fields;
  EXPECT_THROW(
      fields.add({.name = "t", .flags = flag::independent | flag::intensive | flag::with_fluxes}),
      std::logic_error);
}

// One stage of the fastest spreading that is allowed: to every cell that shares a face.
void spread(Mesh& mesh) {
  mesh.fill_ghosts();
  const Part next = mesh.current() == Part::copy0 ? Part::copy1 : Part::copy0;
  const FieldView from = mesh.view(material), to = mesh.view(material, next);
  const DeviceSpan<const IdSet> ids = mesh.pack().ids;
  const Int3 used = mesh.shape().used();
  par_for(
      "spread", mesh.blocks(), mesh.shape().interior(), TUMULT_LAMBDA(int b, const Int3& cell) {
        for (const int id : ids[b]) {
          const BlockView q = from(b, id);
          Real sum = q(cell);
          for (int axis = 0; axis < 3; ++axis)
            sum += q(cell - used * unit(axis)) + q(cell + used * unit(axis));
          to(b, id)(cell) = sum > 0 ? 1 : 0;
        }
      });
  mesh.set_current(next);
}

// Material 0 is everywhere, and material 1 in one cell of one block.
void seed_cell(Mesh& mesh, int block, const Int3& cell) {
  const Int3 index = mesh.neighbourhood().all_leaves()[block].index * mesh.shape().cells + cell;
  fill(mesh, {material}, [&](const Site& site) {
    return site.variable.id == 0 || (site.block == block && site.index == index) ? 1 : 0;
  });
}

std::vector<IdSet> second_only_in(const Leaves& leaves, int block) {
  std::vector<IdSet> ids(leaves.size(), IdSet::only(0));
  ids[block] = IdSet::first(2);
  return ids;
}

std::vector<Real> second_material(Mesh& mesh) {
  mesh.fill_ghosts();
  return download(mesh, {material, 1}, mesh.neighbourhood().order(), mesh.shape().entire());
}

int blocks_with_second(const Mesh& mesh) {
  int count = 0;
  for (const IdSet ids : record_of(mesh).ids) count += ids.has(1) ? 1 : 0;
  return count;
}

class Spreading : public testing::TestWithParam<std::tuple<Case, int>> {};
INSTANTIATE_TEST_SUITE_P(
    Meshes, Spreading,
    testing::Combine(testing::Values(Case{"uniform", {4, 8, 1}, {12, 6, 1}, 3, 0, "PPRO"},
                                     Case{"line", {4, 1, 1}, {16, 1, 1}, 2, 5, "PP"},
                                     Case{"wide_ghosts", {4, 1, 1}, {16, 1, 1}, 4, 3, "PP"},
                                     Case{"deep_wide_ghosts", {4, 1, 1}, {16, 1, 1}, 4, 5, "PP"},
                                     Case{"small_blocks", {4, 4, 1}, {7, 6, 1}, 2, 4, "PPRO"},
                                     Case{"large_blocks", {14, 16, 1}, {3, 3, 1}, 2, 2, "ORPP"},
                                     Case{"box", {8, 8, 8}, {6, 2, 2}, 2, 1, "PPRORO"}),
                     testing::Values(2, 5)),
    [](const auto& test) {
      return std::get<0>(test.param).name + "_" + std::to_string(std::get<1>(test.param));
    });

TEST_P(Spreading, FindsEveryBlockReadyAsIfAllWereAllocated) {
  const auto [layout, stages] = GetParam();
  MeshSpec spec = layout.spec();
  spec.stages = stages;
  spec.balancer = Balancer::manual;  // so that both meshes have the same blocks on each rank
  MeshSpec dense_spec = spec;
  dense_spec.sparse = false;
  const unsigned seeds = std::array{40, 12, 3}[spec.shape.dimensions - 1];
  for (unsigned seed = 0; seed < seeds; ++seed) {
    std::mt19937 random(seed);
    const Leaves leaves = random_leaves(spec, seed);
    const int block = static_cast<int>(random() % leaves.size());
    const Int3 cell = spec.shape.interior().point(random() % spec.shape.interior().size());
    Sandbox sparse(spec, two_materials(), leaves, second_only_in(leaves, block));
    Sandbox dense(dense_spec, two_materials(), leaves);
    for (Mesh* mesh : {&sparse.mesh, &dense.mesh}) {
      seed_cell(*mesh, block, cell);
      mesh->fill_ghosts();
    }
    int differences = 0;
    for (int cycle = 0; cycle < 4; ++cycle) {
      update_ids(sparse.mesh);
      if (cycle == 0 && layout.name != "deep_wide_ghosts") {
        EXPECT_LT(blocks_with_second(sparse.mesh), std::ssize(leaves));
      }
      for (int stage = 0; stage <= stages; ++stage) {
        if (second_material(sparse.mesh) != second_material(dense.mesh)) ++differences;
        if (stage == stages) break;
        for (Mesh* mesh : {&sparse.mesh, &dense.mesh}) spread(*mesh);
      }
      if (cycle != 1) continue;
      std::mt19937 same = random;
      adapt(sparse.mesh, random_votes(sparse.mesh, random));
      adapt(dense.mesh, random_votes(dense.mesh, same));
    }
    EXPECT_EQ(differences, 0) << "seed " << seed;
  }
}

const MeshSpec nine_blocks = Case{"", {16, 16, 1}, {3, 3, 1}, 2, 0, "OOOO"}.spec();
constexpr int middle = 3;

TEST(Sparse, OnlyNeighboursWithinReachGetAMaterial) {
  const Leaves leaves = static_leaves(nine_blocks);
  for (const auto& [cell, blocks] :
       {std::pair{Int3{4, 11, 0}, 1}, {{3, 8, 0}, 2}, {{8, 12, 0}, 2}, {{12, 3, 0}, 4}}) {
    Sandbox box(nine_blocks, two_materials(), leaves, second_only_in(leaves, middle));
    seed_cell(box.mesh, middle, cell);
    update_ids(box.mesh);
    EXPECT_EQ(blocks_with_second(box.mesh), blocks);
  }
}

TEST(Sparse, AMaterialIsFreedWhenItsIdleCyclesExceedTheCount) {
  MeshSpec spec = nine_blocks;
  spec.dealloc_count = 3;
  Sandbox box(spec, two_materials(), static_leaves(spec));
  const auto cycles = [&](int count, const Int3& cell) {
    seed_cell(box.mesh, middle, cell);
    for (int cycle = 0; cycle < count; ++cycle) update_ids(box.mesh);
    return blocks_with_second(box.mesh);
  };
  EXPECT_EQ(cycles(2, {8, 8, 0}), 9);
  EXPECT_EQ(cycles(1, {0, 8, 0}), 9);  // one neighbour starts counting again
  EXPECT_EQ(cycles(1, {8, 8, 0}), 2);
  EXPECT_EQ(cycles(2, {8, 8, 0}), 2);
  EXPECT_EQ(cycles(1, {8, 8, 0}), 1);
  EXPECT_EQ(cycles(9, {8, 8, 0}), 1);
  EXPECT_EQ(integrate(box.mesh, {material, 1}), 1.0 / 48 * (1.0 / 48));
}

}  // namespace
}  // namespace tumult::test
