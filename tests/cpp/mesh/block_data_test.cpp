#include <numeric>

#include "mesh/remesh/indicators.hpp"
#include "sandbox.hpp"

namespace tumult::test {
namespace {

const Field sparse{0}, vector{1};

// Of this rank's blocks.
std::vector<double> measured(const Mesh& mesh, const Gauge& gauge) {
  std::vector<Gauge> gauges(10, {Indicator::size, {vector}});  // more than one launch takes
  gauges.back() = gauge;
  Measures measures;
  Readback readback;
  measures.take(mesh, gauges, &Partition::all, readback);
  readback.complete();
  std::vector<double> values(mesh.blocks());
  for (int b = 0; b < mesh.blocks(); ++b) values[b] = measures(9, b);
  return values;
}

TEST(BlockData, IsOrderedByBlockComponentAndPoint) {
  const MeshSpec spec = Case{"", {4, 6, 4}, {2 * ranks::count(), 1, 1}, 2, 0, "OOOOOO"}.spec();
  Sandbox box(spec, sample_fields(false), static_leaves(spec));
  const Box part{{-1, 2, 1}, {1, 5, 3}};
  std::vector<Real> values(std::size_t{2} * 3 * 12);
  std::iota(values.begin(), values.end(), 1);
  upload(box.mesh, {vector}, std::array{0, 1}, part, values);
  EXPECT_EQ(download(box.mesh, {vector}, std::array{0, 1}, part), values);
  EXPECT_EQ(download_cell(box.mesh, {vector}, Part::copy0, 1, {0, 3, 2}),
            (std::vector<Real>{46, 58, 70}));
  EXPECT_EQ(download_cell(box.mesh, {vector}, Part::copy0, 1, {1, 3, 2}), std::vector<Real>(3));
  EXPECT_EQ(download_cell(box.mesh, {vector}, Part::copy1, 1, {0, 3, 2}), std::vector<Real>(3));
  EXPECT_THROW(upload(box.mesh, {vector}, std::array{0}, part, values), std::logic_error);
}

TEST(BlockData, ABlockWithoutTheVariableTakesNothing) {
  const MeshSpec spec = Case{"", {4, 1, 1}, {2 * ranks::count(), 1, 1}, 2, 0, "OO"}.spec();
  std::vector<IdSet> ids(std::size_t{2} * ranks::count());
  for (int id = 0; id < 2 * ranks::count(); ++id) ids[id] = IdSet::only(id % 2);
  Sandbox box(spec, sample_fields(false), static_leaves(spec), ids);
  const Box two_cells{{}, {2, 1, 1}};
  upload(box.mesh, {sparse, 1}, std::array{0, 1}, two_cells, std::vector<Real>{1, 2, 3, 5});
  EXPECT_EQ(download(box.mesh, {sparse, 1}, std::array{0, 1}, two_cells, -7),
            (std::vector<Real>{-7, -7, 3, 5}));
  EXPECT_NEAR(integrate(box.mesh, {sparse, 1}), 1, rounding);
  box.mesh.fill_ghosts();
  EXPECT_EQ(measured(box.mesh, {Indicator::largest, {sparse, 1}}), (std::vector<double>{0, 5}));
  EXPECT_EQ(measured(box.mesh, {Indicator::difference, {sparse, 1}}), (std::vector{0.0, 2.5}));
}

TEST(BlockData, IntegratesALinearFunctionOnAnyTree) {
  for (const Case& layout : all_cases()) {
    MeshSpec spec = layout.spec();
    spec.low = {-1, 0, 2};
    spec.high = {1, 3, 2.25};
    Sandbox box(spec, sample_fields(false), random_leaves(spec, 1));
    fill(box.mesh, {vector}, [](const Site& site) {
      return site.component + site.position.x + site.position.y + site.position.z;
    });
    EXPECT_NEAR(integrate(box.mesh, {vector}, 2), 1.5 * (2 + 0.5 * spec.shape.dimensions), rounding)
        << layout;
  }
}

// The field is 1, except for a 5 in one cell of the block at (1, 0) that borders the one at (0, 0).
TEST(Indicators, SeeTheInteriorAndOneLayerOfGhosts) {
  MeshSpec spec = Case{"", {4, 6, 1}, {3, 2, 1}, 2, 0, "OOOO"}.spec();
  spec.pack_size = 2;
  Sandbox box(spec, sample_fields(false), static_leaves(spec));
  fill(box.mesh, {vector}, [](const Site& site) {
    return site.component == 1 && site.index == Int3{4, 4, 0} ? 5 : 1;
  });
  box.mesh.fill_ghosts();
  const auto all = [&](Indicator indicator) {
    return ranks::gather(measured(box.mesh, {indicator, {vector}, 1}));
  };
  using Values = std::vector<double>;
  EXPECT_EQ(all(Indicator::largest), (Values{5, 5, 1, 1, 1, 1}));
  EXPECT_EQ(all(Indicator::negated_smallest), Values(6, -1));
  EXPECT_EQ(all(Indicator::difference), (Values{2, 2, 2, 2, 0, 0}));
  EXPECT_EQ(all(Indicator::first_derivative), (Values{2, 2, 2, 2, 0, 0}));
  const Real peak = 4.0_r / 6;
  EXPECT_EQ(all(Indicator::second_derivative), (Values{peak, peak, 0.5, 0.5, 0, 0}));
}

}  // namespace
}  // namespace tumult::test
