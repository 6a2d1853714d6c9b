#include "base/errors.hpp"
#include "reference.hpp"

namespace tumult::test {
namespace {

// A limit that the root blocks, with one id each, just fit.
MeshSpec tight_spec(const Fields& fields) {
  MeshSpec spec = Case{"", {8, 8, 1}, {2 * ranks::count(), 2, 1}, 2, 1, "PPRR"}.spec();
  spec.memory_limit = 1.05 * 4 * Storage::block_bytes(fields, spec.shape, IdSet::only(0));
  return spec;
}

TEST(Memory, ARefusalLeavesTheMeshAsItWas) {
  Fields list = sample_fields(false);
  const Field extra = list.add({.name = "extra", .components = 9, .flags = flag::on_demand});
  const MeshSpec spec = tight_spec(list);
  const Leaves leaves = static_leaves(spec);
  std::vector<IdSet> ids(leaves.size(), IdSet::only(0));
  ids.back() = IdSet::only(2);
  Sandbox box(spec, list, leaves, ids);
  Mesh& mesh = box.mesh;
  const std::vector<Field> fields = list.with(flag::fill_ghost);
  Reference reference(mesh);
  fill(mesh, fields, [&](const Site& site) { return reference.given(site); });

  std::vector<Vote> votes(mesh.blocks(), Vote::keep);
  if (ranks::rank() == ranks::count() - 1) votes.back() = Vote::refine;
  EXPECT_THROW(adapt(mesh, votes), RunError);
  EXPECT_THROW(update_ids(mesh), RunError);
  EXPECT_THROW(mesh.activate(extra), RunError);

  EXPECT_EQ(mesh.neighbourhood().all_leaves(), leaves);
  EXPECT_EQ(record_of(mesh).ids, ids);
  EXPECT_FALSE(mesh.active(extra));
  mesh.fill_ghosts();
  EXPECT_TRUE(matches(mesh, fields, Domain::entire,
                      [&](const Site& site) { return reference.value(site); }));
}

TEST(Memory, AMeshThatCannotFitIsRefusedBeforeItIsBuilt) {
  const Fields fields = sample_fields(false);
  MeshSpec spec = tight_spec(fields);
  EXPECT_EQ(initial_leaves(spec, fields, true).size(), 4 * ranks::count());
  spec.top_level = 20;
  for (const int level : {1, 20}) {
    spec.static_regions = {{spec.low, spec.high, level}};
    EXPECT_THROW(initial_leaves(spec, fields, true), InputError);
  }
}

TEST(Memory, AMeshThatComesAndGoesStopsAllocating) {
  const MeshSpec spec = Case{"", {8, 8, 1}, {4, 4, 1}, 2, 1, "PPRR"}.spec();
  Sandbox box(spec, sample_fields(true), static_leaves(spec));
  const auto cycles = [&](int count) {
    for (int cycle = 0; cycle < count; ++cycle) {
      for (const Vote vote : {Vote::refine, Vote::coarsen})
        EXPECT_TRUE(adapt(box.mesh, std::vector(box.mesh.blocks(), vote)));
    }
    return device_bytes();
  };
  const std::size_t settled = cycles(2);
  EXPECT_EQ(cycles(3), settled);
}

TEST(Memory, AnOnDemandFieldStartsFromZeroAtEachUse) {
  const MeshSpec spec = Case{"", {4, 1, 1}, {9, 1, 1}, 2, 1, "OO"}.spec();
  Fields list = sample_fields(false);
  int derived = 0;
  const Field field = list.add({.name = "asked", .derive = [&](const Mesh&, Field) { ++derived; }});
  Sandbox box(spec, list, static_leaves(spec));
  const auto constant = [](double value) { return [=](const Site&) { return value; }; };
  for (int use = 1; use <= 2; ++use) {
    const Activation active(box.mesh, field);
    EXPECT_EQ(derived, use);
    EXPECT_TRUE(matches(box.mesh, {field}, Domain::entire, constant(0)));
    adapt(box.mesh, std::vector(box.mesh.blocks(), Vote::refine));
    fill(box.mesh, {field}, constant(5));
    EXPECT_TRUE(matches(box.mesh, {field}, Domain::interior, constant(5)));
  }
  EXPECT_FALSE(box.mesh.active(field));
}

}  // namespace
}  // namespace tumult::test
