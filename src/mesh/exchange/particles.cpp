#include "mesh/exchange/particles.hpp"

#include <cmath>
#include <cstring>

#include "exec/loops.hpp"

namespace tumult {
namespace {

constexpr int leaving = -2;

// Particles of any kind, as words.
struct Rows {
  Rows(char* bytes, std::size_t each)
      : data(reinterpret_cast<std::int64_t*>(bytes)),
        words(static_cast<int>(each / sizeof(std::int64_t))) {}

  TUMULT_INLINE Particle& operator[](std::int64_t n) const {
    return *reinterpret_cast<Particle*>(data + n * words);
  }
  TUMULT_INLINE void set(std::int64_t n, const Rows& from, std::int64_t row) const {
    std::memcpy(data + n * words, from.data + row * words, words * sizeof(std::int64_t));
  }

  std::int64_t* data;
  int words;
};

struct FindBlocks {
  Rows particles;
  std::int64_t first;
  Locator locate;
  DeviceSpan<Location> locations;
  DeviceSpan<int> order;
  int blocks;
  int elsewhere;  // what stands for a block of another rank

  TUMULT_INLINE int search(const Location& place) const {
    int low = 0, high = blocks;  // the first block that starts after the place is in this range
    while (low < high) {
      const int middle = (low + high) / 2;
      precedes(place, locations[order[middle]]) ? high = middle : low = middle + 1;
    }
    return low > 0 && contains(locations[order[low - 1]], place) ? order[low - 1] : elsewhere;
  }

  TUMULT_INLINE void operator()(std::int64_t n) const {
    Particle& particle = particles[first + n];
    if (particle.block == Particle::gone) return;
    const Location place = locate(particle.position);
    if (particle.block >= blocks || !contains(locations[particle.block], place))
      particle.block = search(place);
  }
};

void number_leavers(Rows particles, const Array<int>& places) {
  const DeviceSpan<int> place = places.span();
  const auto size = static_cast<std::int64_t>(places.size());
  par_for(
      "mark leavers", size, TUMULT_LAMBDA(std::int64_t n) {
        place[n] = n + 1 < size && particles[n].block == leaving ? 1 : 0;
      });
  exclusive_scan(places);
}

void take_out(Rows particles, std::int64_t size, DeviceSpan<int> place, Rows leavers,
              DeviceSpan<std::int64_t> gaps) {
  par_for(
      "take leavers", size, TUMULT_LAMBDA(std::int64_t n) {
        if (particles[n].block != leaving) return;
        particles[n].block = 0;
        leavers.set(place[n], particles, n);
        gaps[place[n]] = n;
        particles[n].block = Particle::gone;
      });
}

void put_in(Rows particles, Rows arrivals, const Array<std::int64_t>& places) {
  const DeviceSpan<std::int64_t> place = places.span();
  par_for(
      "place particles", static_cast<std::int64_t>(places.size()),
      TUMULT_LAMBDA(std::int64_t n) { particles.set(place[n], arrivals, n); });
}

// A prime stride does not keep step with a lattice.
void tally_blocks(Rows particles, std::int64_t size, const Array<Tally>& tallies) {
  const DeviceSpan<Tally> counts = tallies.span();
  const auto blocks = static_cast<std::int64_t>(tallies.size());
  const int stride = size > 100 * blocks ? 31 : 1;
  par_for(
      "clear counts", blocks, TUMULT_LAMBDA(std::int64_t b) { counts[b] = 0; });
  par_for(
      "count particles", size / stride, TUMULT_LAMBDA(std::int64_t n) {
        const int b = particles[n * stride].block;
        if (b != Particle::gone) tally(Sum<Tally>(), &counts[b], stride);
      });
}

}  // namespace

Locator::Locator(const MeshSpec& spec)
    : level(spec.top_level),
      across(spec.root_blocks() * (Int3{1, 1, 1} + ((1 << level) - 1) * spec.shape.used())),
      low(spec.low),
      length(spec.high - spec.low) {}

void ParticleStore::list_blocks(const Mesh& mesh) {
  if (std::exchange(generation_, mesh.generation()) == mesh.generation()) return;
  std::vector<Location> locations(mesh.blocks());
  for (int b = 0; b < mesh.blocks(); ++b) locations[b] = mesh.location(b);
  locations_.assign(locations);
  order_.assign(mesh.neighbourhood().order());
}

void ParticleStore::find_blocks(const Mesh& mesh, std::int64_t first, int elsewhere) {
  if (first == size_) return;
  list_blocks(mesh);
  par_for("find blocks", size_ - first,
          FindBlocks{{data(), each_},
                     first,
                     Locator(mesh.spec()),
                     locations_.span(),
                     order_.span(),
                     mesh.blocks(),
                     elsewhere});
}

void ParticleStore::reserve(std::int64_t size) {
  if (size >= INT32_MAX) throw std::length_error("a rank can hold 2e9 particles of one kind");
  if (size * each_ <= bytes_.size()) return;
  Array<char> larger((size + size / 4) * each_);
  if (size_ > 0) backend::copy(larger.data(), Space::device, data(), Space::device, size_ * each_);
  bytes_ = std::move(larger);
}

void ParticleStore::start_afresh(std::int64_t count) {
  size_ = 0;
  gaps_.clear();
  reserve(count);
  size_ = count;
}

void ParticleStore::keep_own(const Mesh& mesh) { find_blocks(mesh, 0, Particle::gone); }

void ParticleStore::add_bytes(const Mesh& mesh, std::span<const char> particles) {
  std::vector<std::int64_t> places(particles.size() / each_);
  if (places.empty()) return;
  reserve(size_ + max<std::int64_t>(std::ssize(places) - std::ssize(gaps_), 0));
  std::int64_t first = size_;
  for (std::int64_t& place : places) {
    place = gaps_.empty() ? size_++ : gaps_.back();
    if (!gaps_.empty()) gaps_.pop_back();
    first = min(first, place);
  }
  Array<char> arrivals;
  arrivals.assign(particles);
  put_in({data(), each_}, {arrivals.data(), each_}, Array<std::int64_t>(places));
  find_blocks(mesh, first, leaving);
}

std::vector<char> ParticleStore::take_leavers() {
  if (size_ == 0) return {};
  places_.resize(size_ + 1);
  number_leavers({data(), each_}, places_);
  int count = 0;
  backend::copy(&count, Space::host, places_.data() + size_, Space::device, sizeof count);
  if (count == 0) return {};
  const Array<char> leavers(count * each_);
  const Array<std::int64_t> gaps(count);
  take_out({data(), each_}, size_, places_.span(), {leavers.data(), each_}, gaps.span());
  for (const std::int64_t gap : gaps.to_vector()) gaps_.push_back(gap);
  return leavers.to_vector();
}

void ParticleStore::exchange(const Mesh& mesh, const std::vector<int>& to,
                             const std::vector<int>& from) {
  find_blocks(mesh, 0, leaving);
  if (to.empty() && from.empty()) return;
  const std::vector<char> leavers = take_leavers();
  const Locator locate(mesh.spec());
  auto lists = ranks::lists_for<char>(to);
  for (const char* next = leavers.data(); next < leavers.data() + leavers.size(); next += each_) {
    Particle particle;
    std::memcpy(&particle, next, sizeof particle);
    const auto list =
        lists.find(mesh.neighbourhood().distribution().owner(locate(particle.position)));
    require(list != lists.end(), "a particle has moved beyond the neighbouring ranks");
    list->second.insert(list->second.end(), next, next + each_);
  }
  std::vector<char> arrivals;
  for (const auto& [rank, list] : ranks::trade(std::move(lists), from))
    arrivals.insert(arrivals.end(), list.begin(), list.end());
  add_bytes(mesh, arrivals);
}

void ParticleStore::migrate(const Mesh& mesh) {
  exchange(mesh, mesh.neighbourhood().neighbour_ranks(), mesh.neighbourhood().neighbour_ranks());
}

void ParticleStore::mesh_changed(const Mesh& mesh, const MeshChange& change) {
  counted_on_ = nullptr;
  exchange(mesh, change.given_to, change.taken_from);
}

void ParticleStore::count(const Mesh& mesh, Readback& readback) {
  tallies_.resize(mesh.blocks());
  tally_blocks({data(), each_}, size_, tallies_);
  readback.read(tallies_, counts_);
  counted_on_ = &mesh;
}

std::optional<double> ParticleStore::counted(const Location& heir, int b) const {
  if (counted_on_ == nullptr || b < 0) return {};
  const int coarser = counted_on_->location(b).level - heir.level;
  return std::ldexp(static_cast<double>(counts_[b]), counted_on_->shape().dimensions * coarser);
}

}  // namespace tumult
