#include <algorithm>
#include <map>

#include "base/errors.hpp"
#include "reference.hpp"

namespace tumult::test {
namespace {

class Remesh : public testing::TestWithParam<Case> {
 protected:
  const MeshSpec spec = GetParam().spec();
  const unsigned rounds = spec.shape.dimensions == 3 ? 2 : 8;
  std::mt19937 random{5};
};
INSTANTIATE_TEST_SUITE_P(Meshes, Remesh, testing::ValuesIn(refined_cases()),
                         testing::PrintToStringParamName());

// For each leaf, whether it is the child of one of the old leaves.
std::vector<bool> new_children(const std::vector<Location>& old, const Tree& tree) {
  std::vector<bool> children;
  for (const auto& [level, index] : tree.leaves()) {
    const Location parent{level - 1, {index.x / 2, index.y / 2, index.z / 2}};
    children.push_back(std::count(old.begin(), old.end(), parent) > 0);
  }
  return children;
}

TEST_P(Remesh, FollowsTheRulesAtEveryPoint) {
  std::int64_t gained = 0, lost = 0;
  for (unsigned seed = 0; seed < rounds; ++seed) {
    const Tree tree = random_tree(spec, seed);
    Sandbox box(spec, sample_fields(seed % 2 == 1), tree, random_ids(spec, tree, seed));
    const std::vector<Field> fields = box.fields.select(&FieldSpec::remeshed);
    Reference before(box.mesh);
    fill(box.mesh, fields, [&](const Site& site) { return before.given(site); });
    EXPECT_TRUE(box.mesh.adapt(random_votes(box.mesh, random)));
    const std::vector<bool> child = new_children(tree.leaves(), box.mesh.tree());
    EXPECT_TRUE(matches(box.mesh, fields, Domain::interior,
                        [&](const Site& site) {
                          return child[site.block] ? before.prolonged(site) : before.value(site);
                        }))
        << "seed " << seed;
    const MeshRecord record = box.mesh.record();
    EXPECT_EQ(record.blocks_gained - record.blocks_lost, box.mesh.tree().size() - tree.size());
    gained += record.blocks_gained;
    lost += record.blocks_lost;
  }
  EXPECT_GT(gained, 0);
  EXPECT_GT(lost, 0);
}

TEST_P(Remesh, ConservesEveryIntegral) {
  const Tree tree = random_tree(spec, 7);
  Sandbox box(spec, sample_fields(false), tree, random_ids(spec, tree, 7));
  fill(box.mesh, box.fields.select(&FieldSpec::remeshed), noise);
  std::vector<double> totals;
  for (const Variable& variable : box.fields.variables())
    totals.push_back(integrate(box.mesh, variable));
  for (unsigned round = 0; round < 3 * rounds; ++round)
    box.mesh.adapt(random_votes(box.mesh, random));
  auto total = totals.begin();
  for (const Variable& variable : box.fields.variables())
    EXPECT_NEAR(integrate(box.mesh, variable), *total++, rounding) << box.fields.name(variable);
}

// Boundaries bend a linear function. They are two root cells from any stencil that starts inside
// this margin, after one remeshing and one exchange.
TEST_P(Remesh, KeepsLinearDataLinearInBlocksAndGhosts) {
  MeshSpec wide = spec;
  wide.cells = spec.shape.cells * (Int3{1, 1, 1} + 2 * spec.shape.used());
  wide.top_level = min(spec.top_level, spec.shape.dimensions == 3 ? 1 : 3);
  const auto linear = [](const Site& site) {
    return site.component + site.element + dot(site.position, Position{1, -2, 0.5});
  };
  const auto away_from_boundaries = [&](const Site& site) -> double {
    for (int axis = 0; axis < spec.shape.dimensions; ++axis) {
      if ((0.5 - abs(site.position[axis] - 0.5)) * wide.cells[axis] < 3) return NAN;
    }
    return linear(site);
  };
  Sandbox box(wide, sample_fields(true), random_tree(wide, 2));
  const std::vector<Field> fields = box.fields.select([](const FieldSpec& field) {
    return field.has(flag::fill_ghost) && field.prolongation == Prolongation::minmod;
  });
  for (unsigned round = 0; round < rounds; ++round) {
    fill(box.mesh, fields, linear);
    box.mesh.adapt(random_votes(box.mesh, random));
    box.mesh.fill_ghosts();
    EXPECT_TRUE(matches(box.mesh, fields, Domain::entire, away_from_boundaries));
  }
}

TEST(Votes, AFamilyMergesAfterAnUnbrokenRunOfVotes) {
  MeshSpec spec = Case{"", {4, 1, 1}, {1, 1, 1}, 2, 1, "OO"}.spec();
  spec.derefine_count = 3;
  Sandbox box(spec, sample_fields(false), Tree(spec));
  const auto vote = [&](Vote first, Vote second) {
    const std::vector<Vote> all{first, second};
    const auto own = all.begin() + box.mesh.first_id();
    return box.mesh.adapt({own, own + box.mesh.blocks()});
  };
  for (int cycle = 0; cycle < 4; ++cycle) EXPECT_FALSE(vote(Vote::coarsen, Vote::coarsen));
  EXPECT_TRUE(vote(Vote::refine, Vote::refine));
  EXPECT_FALSE(vote(Vote::coarsen, Vote::coarsen));
  EXPECT_FALSE(vote(Vote::coarsen, Vote::refine));  // it is on the top level, but counts anew
  EXPECT_FALSE(vote(Vote::coarsen, Vote::coarsen));
  EXPECT_FALSE(vote(Vote::coarsen, Vote::coarsen));
  EXPECT_EQ(box.mesh.record().coarsen_votes, (std::vector{4, 2}));
  EXPECT_TRUE(vote(Vote::coarsen, Vote::coarsen));
  EXPECT_EQ(box.mesh.tree().size(), 1);
}

// The site's mirror image in the lowest corner of the domain, and the sign of its value there.
std::pair<Site, int> folded(const Mesh& mesh, Site site) {
  const FieldSpec& field = mesh.fields()[site.variable.field];
  const int direction = element_count(field.centring) == 3 ? site.element : site.component;
  int sign = 1;
  for (int axis = 0; axis < mesh.shape().dimensions; ++axis) {
    const int image =
        (mesh.spec().cells[axis] << site.level) - 1 + site.stagger[axis] - site.index[axis];
    if (field.has(flag::vector) && direction == axis)
      sign = image > site.index[axis] ? 1 : image < site.index[axis] ? -1 : 0;
    site.index[axis] = min(site.index[axis], image);
  }
  site.block = 0;
  return {site, sign};
}

class Symmetry : public testing::TestWithParam<Case> {};
INSTANTIATE_TEST_SUITE_P(Meshes, Symmetry,
                         testing::Values(Case{"line", {6, 1, 1}, {5, 1, 1}, 4, 3, "OO"},
                                         Case{"plane", {14, 8, 1}, {3, 4, 1}, 2, 2, "RROO"},
                                         Case{"box", {4, 4, 4}, {3, 3, 3}, 2, 1, "RROORR"}),
                         testing::PrintToStringParamName());

TEST_P(Symmetry, MirrorImagesKeepTheSameBits) {
  const MeshSpec spec = GetParam().spec();
  Sandbox box(spec, sample_fields(true), Tree(spec));
  Mesh& mesh = box.mesh;
  const std::vector<Field> fields = box.fields.with(flag::fill_ghost);
  fill(mesh, fields, [&](const Site& site) {
    const auto [image, sign] = folded(mesh, site);
    return sign * sqrt(noise(image));  // with every bit in use
  });
  for (int round = 0; round < 4; ++round) {
    std::vector<Vote> votes;
    for (int b = 0; b < mesh.blocks(); ++b) {
      Site centre{.variable = {Field{0}}, .level = mesh.location(b).level + 1};
      centre.index = (2 * mesh.location(b).index + spec.shape.used()) * spec.shape.cells;
      centre.stagger = spec.shape.used();
      centre = folded(mesh, centre).first;
      centre.block = round;
      votes.push_back(noise(centre) < 1.3 ? Vote::refine : Vote::coarsen);
    }
    mesh.adapt(votes);
  }
  mesh.fill_ghosts();
  const MeshRecord record = mesh.record();
  EXPECT_GT(record.blocks_lost, 0);

  struct Sample {
    std::array<int, 8> key;
    double value;
  };
  std::vector<Sample> samples;
  visit(mesh, fields, Domain::entire, [&](const Site& site, Real value) {
    const auto [image, sign] = folded(mesh, site);
    samples.push_back({{site.variable.field.index, site.variable.id, site.element, site.component,
                        site.level, image.index.x, image.index.y, image.index.z},
                       sign * value});
  });
  samples = ranks::gather(samples);
  std::sort(samples.begin(), samples.end(),
            [](const Sample& a, const Sample& b) { return a.key < b.key; });
  int pairs = 0, unequal = 0;
  for (std::size_t n = 1; n < samples.size(); ++n) {
    if (samples[n].key != samples[n - 1].key) continue;
    ++pairs;
    if (samples[n].value != samples[n - 1].value) ++unequal;
  }
  EXPECT_GT(pairs, static_cast<int>(samples.size()) / 3);
  EXPECT_EQ(unequal, 0);
}

}  // namespace
}  // namespace tumult::test
