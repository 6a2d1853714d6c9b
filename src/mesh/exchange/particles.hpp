// Particles that live on the device of the rank that owns their block.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "mesh/mesh.hpp"

namespace tumult {

// What every kind of particle starts with.
struct Particle {
  static constexpr int gone = -1;

  Position position;
  std::int64_t id;
  int block = 0;  // kernels pass over a particle that is `gone`, and set that to remove one
};

// The block of the top level that holds a point; the nearest for one outside the mesh.
struct Locator {
  explicit Locator(const MeshSpec& spec);

  TUMULT_INLINE Location operator()(const Position& point) const {
    const auto along = [&](int axis) {
      const double index = across[axis] * (point[axis] - low[axis]) / length[axis];
      return across[axis] == 1 ? 0 : static_cast<int>(min(max(index, 0.0), across[axis] - 1.0));
    };
    return {level, {along(0), along(1), along(2)}};
  }

  int level;
  Int3 across;
  Position low, length;
};

// Of any kind, as bytes. They are in no order, and have gaps between them.
class ParticleStore {
 public:
  explicit ParticleStore(std::size_t particle_bytes) : each_(particle_bytes) {}

  // With the gaps.
  std::int64_t size() const { return size_; }

  // Forgets them all, and makes room for so many. A kernel on every rank then fills in the same
  // ones, and `keep_own` removes those that lie in other ranks' blocks.
  void start_afresh(std::int64_t count);
  void keep_own(const Mesh& mesh);

  // After a kernel has moved them, each at most into a block that touches its own. Neighbours call
  // it together.
  void migrate(const Mesh& mesh);

  // All ranks call it after each change to the mesh.
  void mesh_changed(const Mesh& mesh, const MeshChange& change);

  // Launches a count for the balancer, which is exact only for a few particles.
  void count(const Mesh& mesh, Readback& readback);

  // From that count, for a block in the place of block b. Nothing, if the mesh has changed since.
  std::optional<double> counted(const Location& heir, int b) const;

 protected:
  char* data() const { return bytes_.data(); }
  void add_bytes(const Mesh& mesh, std::span<const char> particles);

 private:
  void list_blocks(const Mesh& mesh);
  void find_blocks(const Mesh& mesh, std::int64_t first, int elsewhere);
  void exchange(const Mesh& mesh, const std::vector<int>& to, const std::vector<int>& from);
  std::vector<char> take_leavers();
  void reserve(std::int64_t size);

  std::size_t each_;
  Array<char> bytes_;
  std::int64_t size_ = 0;
  std::vector<std::int64_t> gaps_;  // left by those that went to other ranks
  Array<int> places_;               // work space for numbering the leavers

  std::int64_t generation_ = -1;
  Array<Location> locations_;  // by block
  Array<int> order_;

  const Mesh* counted_on_ = nullptr;
  Array<std::int64_t> tallies_;
  std::vector<std::int64_t> counts_;  // by block
};

// `Kind` is Particle, or extends it with plain values.
template <class Kind = Particle>
class Particles : public ParticleStore {
 public:
  Particles() : ParticleStore(sizeof(Kind)) {}

  // It may move whenever particles are added or migrate.
  DeviceSpan<Kind> span() const { return {reinterpret_cast<Kind*>(data())}; }

  // Keeps those that lie in this rank's blocks.
  void add(const Mesh& mesh, std::vector<Kind> particles) {
    const Locator locate(mesh.spec());
    std::erase_if(particles, [&](const Kind& particle) {
      return mesh.neighbourhood().distribution().owner(locate(particle.position)) != ranks::rank();
    });
    add_bytes(mesh,
              {reinterpret_cast<const char*>(particles.data()), particles.size() * sizeof(Kind)});
  }

  // With the gaps.
  std::vector<Kind> download() const {
    std::vector<Kind> all(size());
    if (!all.empty())
      backend::copy(all.data(), Space::host, data(), Space::device, all.size() * sizeof(Kind));
    return all;
  }

 private:
  static_assert(std::is_base_of_v<Particle, Kind> && std::is_trivially_copyable_v<Kind>);
};

}  // namespace tumult
