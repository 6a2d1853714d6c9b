#include "physics/radiation/transport/directions.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numbers>

namespace tumult {
namespace {

using std::numbers::pi;

Position cross(const Position& a, const Position& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
double length(const Position& a) { return std::sqrt(dot(a, a)); }
Position normalised(const Position& a) { return (1 / length(a)) * a; }

// Points that agree but for rounding have the same key.
using Key = std::array<long, 3>;
Key key_of(const Position& a) {
  return {std::lround(1e6 * a.x), std::lround(1e6 * a.y), std::lround(1e6 * a.z)};
}

// Adds the solid angle of a spherical triangle, and the integral of the direction over it.
void add_triangle(Direction& sum, const Position& a, const Position& b, const Position& c) {
  const double volume = dot(a, cross(b, c));
  sum.weight += 2 * std::atan2(std::abs(volume), 1 + dot(a, b) + dot(b, c) + dot(c, a));
  for (const auto& [from, to] : {std::pair{a, b}, {b, c}, {c, a}}) {
    const Position normal = cross(from, to);
    const double angle = std::atan2(length(normal), dot(from, to));
    sum.n = sum.n + std::copysign(angle / 2, volume) * normalised(normal);
  }
}

// Placed so that it is its own image in the three planes of the axes.
std::vector<std::array<Position, 3>> icosahedron() {
  std::vector<Position> corners;
  for (const double one : {-1.0, 1.0}) {
    for (const double phi : {-std::numbers::phi, std::numbers::phi})
      corners.insert(corners.end(), {{0, one, phi}, {one, phi, 0}, {phi, 0, one}});
  }
  std::vector<std::array<Position, 3>> faces;
  for_each_point({{}, {12, 12, 12}}, [&](const Int3& at) {
    const Position a = corners[at.x], b = corners[at.y], c = corners[at.z];
    if (at.x < at.y && at.y < at.z && dot(a, b) > 0 && dot(b, c) > 0 && dot(c, a) > 0)
      faces.push_back({a, b, c});
  });
  return faces;
}

// Each face is cut into level^2 triangles, and each of those gives a third to each of its corners.
std::vector<Direction> geodesic(int level) {
  std::map<Key, Direction> cells;
  const auto share_out = [&](const std::array<Position, 3>& corners) {
    const Position middle = normalised(corners[0] + corners[1] + corners[2]);
    for (int n = 0; n < 3; ++n) {
      for (const int other : {(n + 1) % 3, (n + 2) % 3})
        add_triangle(cells[key_of(corners[n])], corners[n], normalised(corners[n] + corners[other]),
                     middle);
    }
  };
  for (const std::array<Position, 3>& face : icosahedron()) {
    const auto node = [&](double i, double j) {
      return normalised(i * face[0] + j * face[1] + (level - i - j) * face[2]);
    };
    for (int i = 0; i < level; ++i) {
      for (int j = 0; i + j < level; ++j) {
        share_out({node(i, j), node(i + 1, j), node(i, j + 1)});
        if (i + j + 1 < level) share_out({node(i + 1, j + 1), node(i + 1, j), node(i, j + 1)});
      }
    }
  }
  std::vector<Direction> directions;
  directions.reserve(cells.size());
  for (const auto& [key, cell] : cells)
    directions.push_back({(1 / cell.weight) * cell.n, cell.weight / (4 * pi)});
  return directions;
}

// Bands of equal area about an axis, each in sectors that start on the side of low x. Around the
// axis of a cylinder half the sectors are enough, and about a radius one is.
std::vector<Direction> by_latitude(int level, int radial_power) {
  const int bands = 2 * level, sectors = radial_power == 2 ? 1 : 4 * level / (1 + radial_power);
  const auto sine_integral = [](double z) { return (z * std::sqrt(1 - z * z) + std::asin(z)) / 2; };
  const double arc = pi / bands;
  std::vector<Direction> directions;
  for (int band = 0; band < bands; ++band) {
    const double low = 1.0 * (band - level) / level, high = 1.0 * (band + 1 - level) / level;
    const double along = (low + high) / 2, across = level *
                                                    (sine_integral(high) - sine_integral(low)) *
                                                    std::sin(arc / 2) / (arc / 2);
    for (int sector = 0; sector < sectors; ++sector) {
      const double x = -across * std::cos((sector + 0.5) * arc),
                   y = across * std::sin((sector + 0.5) * arc);
      directions.push_back({radial_power == 0   ? Position{x, y, along}
                            : radial_power == 1 ? Position{x, along, y}
                                                : Position{along, 0, 0},
                            1.0 / (bands * sectors)});
    }
  }
  return directions;
}

void find_mirrors(std::vector<Direction>& directions) {
  for (Direction& direction : directions) {
    for (int axis = 0; axis < 3; ++axis) {
      Position image = direction.n;
      image[axis] = -image[axis];
      const auto distance = [&](const Direction& other) {
        return dot(other.n - image, other.n - image);
      };
      direction.mirrors[axis] =
          static_cast<int>(std::ranges::min_element(directions, {}, distance) - directions.begin());
    }
  }
}

Position turned(const Position& n, double tilt, double rotation) {
  const double x = n.x * std::cos(tilt) + n.z * std::sin(tilt);
  return {x * std::cos(rotation) - n.y * std::sin(rotation),
          x * std::sin(rotation) + n.y * std::cos(rotation),
          n.z * std::cos(tilt) - n.x * std::sin(tilt)};
}

}  // namespace

DirectionSet make_directions(const DirectionSpec& spec) {
  const bool curved = spec.radial_power > 0, faceted = spec.geodesic && !curved;
  DirectionSet set{faceted ? geodesic(spec.level) : by_latitude(spec.level, spec.radial_power),
                   curved ? 2 * spec.level : 1};
  find_mirrors(set.directions);
  double turn = 0;
  for (std::size_t n = 0; n < set.directions.size(); ++n) {
    Direction& direction = set.directions[n];
    if (!spec.averaged && spec.radial_power < 2) direction.n = normalised(direction.n);
    if (faceted) direction.n = turned(direction.n, spec.tilt, spec.rotation);
    if (!curved) continue;
    direction.turn_in = turn;
    direction.turn_out = turn = (n + 1) % set.chain == 0 ? 0 : turn - direction.n.x;
  }
  return set;
}

}  // namespace tumult
