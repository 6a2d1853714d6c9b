#include "mesh/exchange/particles.hpp"

#include "exec/par_for.hpp"
#include "sandbox.hpp"

namespace tumult::test {
namespace {

// It carries more than its place, as a ray does.
struct Walker : Particle {
  int steps = 0;
};

class Walkers : public testing::TestWithParam<Case> {};
INSTANTIATE_TEST_SUITE_P(Meshes, Walkers,
                         testing::Values(Case{"line", {4, 1, 1}, {5, 1, 1}, 2, 3, "PP"},
                                         Case{"plane", {4, 6, 1}, {4, 3, 1}, 2, 2, "PPPP"},
                                         Case{"box", {4, 4, 4}, {2, 2, 2}, 2, 1, "PPPPPP"}),
                         testing::PrintToStringParamName());

// Each has a direction of its own, and every seventh is removed at its tenth step.
TUMULT_INLINE void step(Walker& walker, const Position& stride) {
  for (int axis = 0; axis < 3; ++axis) {
    const double x =
        walker.position[axis] + stride[axis] * static_cast<double>((walker.id >> 2 * axis) % 5 - 2);
    walker.position[axis] = x - floor(x);
  }
  if (++walker.steps == 10 && walker.id % 7 == 0) walker.block = Particle::gone;
}

void walk(const Particles<Walker>& walkers, const Position& stride) {
  const DeviceSpan<Walker> walker = walkers.span();
  par_for(
      "walk", walkers.size(), TUMULT_LAMBDA(std::int64_t n) {
        if (walker[n].block != Particle::gone) step(walker[n], stride);
      });
}

// Those of all ranks, by id. Each must lie in the block that it names.
std::vector<Walker> gathered(const Mesh& mesh, const Particles<Walker>& walkers) {
  std::vector<Walker> own = walkers.download();
  std::erase_if(own, [](const Walker& walker) { return walker.block == Particle::gone; });
  for (const Walker& walker : own) {
    const Geometry& geometry = mesh.info().host().at(walker.block).geometry;
    for (int axis = 0; axis < mesh.shape().dimensions; ++axis) {
      EXPECT_GE(walker.position[axis], geometry.position(axis, 0) - 1e-15);
      EXPECT_LE(walker.position[axis], geometry.position(axis, mesh.shape().cells[axis]) + 1e-15);
    }
  }
  std::vector<Walker> all = ranks::gather(own);
  std::ranges::sort(all, {}, &Walker::id);
  return all;
}

TEST_P(Walkers, AreEachHeldOnceByTheOwnerOfTheirBlock) {
  const MeshSpec spec = GetParam().spec();
  Sandbox box(spec, sample_fields(false), random_leaves(spec, 1));
  std::mt19937 random(2);
  std::uniform_real_distribution<double> uniform;
  std::vector<Walker> expected(400);
  for (int id = 0; id < std::ssize(expected); ++id)
    expected[id] = {{{uniform(random), uniform(random), uniform(random)}, id}};
  Position stride{};
  for (int axis = 0; axis < spec.shape.dimensions; ++axis)
    stride[axis] = 0.9 / (spec.cells[axis] << spec.top_level);

  Particles<Walker> walkers;
  walkers.add(box.mesh, expected);
  for (int round = 0; round < 24; ++round) {
    walk(walkers, stride);
    walkers.migrate(box.mesh);
    if (round % 3 == 0 && adapt(box.mesh, random_votes(box.mesh, random)))
      walkers.mesh_changed(box.mesh, box.mesh.last_change());
    for (Walker& walker : expected) step(walker, stride);
    std::erase_if(expected, [](const Walker& walker) { return walker.block == Particle::gone; });
    const auto same = [](const Walker& a, const Walker& b) {
      return a.id == b.id && a.position == b.position && a.steps == b.steps;
    };
    ASSERT_TRUE(std::ranges::equal(gathered(box.mesh, walkers), expected, same)) << round;
  }
}

}  // namespace
}  // namespace tumult::test
