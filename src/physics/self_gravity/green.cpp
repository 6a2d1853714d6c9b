// The mass of each patch is spread over its thirds along each tangent, which are summed by the
// midpoint rule. Its singular term is replaced by the one that makes it exact for a uniform sheet.
#include "physics/self_gravity/green.hpp"

#include <algorithm>
#include <map>
#include <numbers>

#include "base/elementary.hpp"
#include "mesh/exchange/links.hpp"

namespace tumult {
namespace {

using std::numbers::pi;

// Periodic images are summed one by one out to so many times the size of the mesh.
constexpr double reach_of_images = 8;

double arithmetic_geometric_mean(double a, double b) {
  while (abs(a - b) > 1e-8 * a) {
    const double mean = (a + b) / 2;
    b = sqrt(a * b);
    a = mean;
  }
  return (a + b) / 2;
}

double inverse_sinh(double x) { return portable::log(x + sqrt(x * x + 1)); }

// The distance at which a point stands for its own patch, of these sides. Along a line this is
// known in closed form. On a plane it is found by making the rule exact for a wide Gaussian.
double own_distance(double a, double b, int dimensions) {
  if (dimensions < 3) return dimensions == 2 ? a / (2 * pi) : 0;
  const double width = 8 * max(a, b);
  const int rows = static_cast<int>(6 * width / a), columns = static_cast<int>(6 * width / b);
  double sum = 0;
  for (int j = -columns; j <= columns; ++j) {
    for (int i = -rows; i <= rows; ++i) {
      const double square = (i * a) * (i * a) + (j * b) * (j * b);
      if (square > 0) sum += portable::exp(-square / (width * width)) / sqrt(square);
    }
  }
  return 1 / (pi * sqrt(pi) * width / (a * b) - sum);
}

// Places are counted in half spacings from the low corner. All its values are those of 1 /
// distance, integrated along the unused axes.
class Green {
 public:
  Green(const MeshSpec& mesh, const std::array<LatticeAxis, 3>& axes)
      : axes_(axes),
        dimensions_(mesh.shape.dimensions),
        power_(mesh.radial_power),
        length_(mesh.length()) {
    double size = power_ > 0 ? 2 * mesh.high.x : 0;
    for (int axis = power_ > 0 ? 1 : 0; axis < dimensions_; ++axis) {
      const LatticeAxis& along = axes_[axis];
      const int mirrors = mirrors_[axis] =
          int{along.ends[0] == LatticeAxis::mirror} + int{along.ends[1] == LatticeAxis::mirror};
      if (along.ends[0] == LatticeAxis::periodic || mirrors == 2) {
        periods_[axis] = (mirrors == 2 ? 4 : 2) * along.points;
        repeated_.push_back(axis);
      }
      size = max(size, (mirrors > 0 ? 2 : 1) * along.points * along.spacing);
    }
    for (const int axis : repeated_)
      images_[axis] = static_cast<int>(reach_of_images * size / period(axis));
  }

  // With the images in mirrors.
  double between(const Int3& target, const Int3& source, double own) {
    double sum = 0;
    const Box images{{}, {1 + min(mirrors_.x, 1), 1 + min(mirrors_.y, 1), 1 + min(mirrors_.z, 1)}};
    for_each_point(images, [&](const Int3& mirrored) {
      Int3 apart = target - source;
      for (int axis = 0; axis < dimensions_; ++axis) {
        const int plane = axes_[axis].ends[0] == LatticeAxis::mirror ? 0 : 2 * axes_[axis].points;
        int& d = apart[axis];
        d = abs(mirrored[axis] == 1 ? target[axis] + source[axis] - 2 * plane : d);
        if (periods_[axis] > 0) d = min(d, periods_[axis] - d);
      }
      sum += of_series(apart, power_ > 0 ? min(target.x, source.x) : 0, own);
    });
    return sum;
  }

 private:
  double period(int axis) const { return 0.5 * periods_[axis] * axes_[axis].spacing; }

  // With the periodic images. `inner` is the place of the smaller radius.
  double of_series(const Int3& apart, int inner, double own) {
    const Position d = 0.5 * Position{apart.x * axes_[0].spacing, apart.y * axes_[1].spacing,
                                      apart.z * axes_[2].spacing};
    const double radius = axes_[0].low + 0.5 * inner * axes_[0].spacing;
    if (repeated_.empty()) return of_one(d, radius, own);
    const auto [entry, is_new] =
        known_.try_emplace({{apart.x, apart.y, apart.z, inner}, apart == Int3{} ? own : 0});
    if (!is_new) return entry->second;
    double sum = repeated_.size() == 1 ? rest_of_line(d, radius) : rest_of_plane(d);
    const Position periods{period(0), period(1), period(2)};
    for_each_point({-1 * images_, images_ + Int3{1, 1, 1}}, [&](const Int3& n) {
      const Position shift{n.x * periods.x, n.y * periods.y, n.z * periods.z};
      sum += of_one(d + shift, radius, own);
      if (dimensions_ == 2 && power_ == 0 && n != Int3{}) sum -= of_one(shift, radius, own);
    });
    return entry->second = sum;
  }

  double of_one(const Position& d, double inner, double own) const {
    const double square = dot(d, d), distance = square > 0 ? sqrt(square) : own,
                 outer = inner + d.x;
    if (dimensions_ == 3) return 1 / distance;
    if (dimensions_ == 2 && power_ == 0) return -2 * portable::log(distance / length_);
    if (dimensions_ == 2)  // a ring: Gauss's form of the elliptic integral
      return 2 * pi / arithmetic_geometric_mean(sqrt(square + 4 * inner * outer), distance);
    if (power_ == 0) return -2 * pi * distance;
    return power_ == 1 ? -4 * pi * portable::log(outer / length_) : 4 * pi / outer;
  }

  // The images that are left out count as a uniform line or sheet, to the second order in `d`. The
  // constant takes away what grows with the number of those that were summed.
  double rest_of_line(const Position& d, double inner) const {
    const int axis = repeated_[0];
    const double step = period(axis), end = (images_[axis] + 0.5) * step, along = d[axis] * d[axis],
                 outer = inner + d.x,
                 across = power_ > 0 ? inner * inner + outer * outer : dot(d, d) - along;
    if (dimensions_ == 2 && power_ == 0) return 2 * (along - across) / (step * end);
    const double of_points =
        ((along - 0.5 * across) / (end * end) - 2 * portable::log(2 * end / length_)) / step;
    return power_ > 0 ? 2 * pi * of_points : of_points;
  }

  double rest_of_plane(const Position& d) const {
    const int u = repeated_[0], v = repeated_[1];
    const double a = (images_[u] + 0.5) * period(u), b = (images_[v] + 0.5) * period(v),
                 height = d[3 - u - v] * d[3 - u - v];
    const double curved =
        2 * (b / a * (d[u] * d[u] - height) + a / b * (d[v] * d[v] - height)) / sqrt(a * a + b * b);
    return (curved - 4 * (a * inverse_sinh(b / a) + b * inverse_sinh(a / b))) /
           (period(u) * period(v));
  }

  std::array<LatticeAxis, 3> axes_;
  int dimensions_, power_;
  double length_;
  Int3 mirrors_{}, periods_{}, images_{};
  std::vector<int> repeated_;  // the axes that have a period
  std::map<std::pair<std::array<int, 4>, double>, double> known_;
};

// What the unused axes contribute to the volume of a cell.
double unused_measure(const MeshSpec& mesh) {
  const Geometry root = mesh.geometry({});
  double measure = root.unit_volume;
  for (int axis = 0; axis < mesh.shape.dimensions; ++axis) measure /= root.width[axis];
  for (int power = 0; power < mesh.radial_power; ++power) measure /= root.width.x;
  return measure;
}

// Where a point of a side lies, in half spacings of the lattice that has these axes.
Int3 place_on(const std::array<LatticeAxis, 3>& axes, int side, int i, int j) {
  Int3 place{};
  place[side / 2] = side % 2 * 2 * axes[side / 2].points;
  place[first_tangent(side / 2)] = 2 * i + 1;
  place[second_tangent(side / 2)] = 2 * j + 1;
  return place;
}

// The thirds of the patches of one side.
struct Thirds {
  int side;
  WallPoints wall;
  std::array<std::vector<LatticeStencil>, 2> stencils{};
  double own = 0;

  Thirds(const MeshSpec& mesh, int number, const WallPoints& points) : side(number), wall(points) {
    for (const int n : {0, 1}) {
      LatticeAxis along = wall.along[n];
      if (wall.tangents[n] >= mesh.shape.dimensions) {
        stencils[n] = {{1, {0}, {1}}};
        continue;
      }
      // The mass of a ring grows with its radius, so it has no mirror image in the axis.
      if (wall.tangents[n] == 0 && mesh.radial_power > 0) along.ends[0] = LatticeAxis::open;
      for (int third = 0; third < 3 * along.points; ++third)
        stencils[n].push_back(along.third(third));
    }
    own = own_distance(wall.along[0].spacing / 3, wall.along[1].spacing / 3, mesh.shape.dimensions);
  }

  // The midpoint rule lacks a 24th of the product of the differences of mass and of potential from
  // one third to the next. This adds it, from the differences between whole patches.
  void add_slopes(const std::vector<double>& plain, std::vector<double>& row) const {
    for (const int n : {0, 1}) {
      const LatticeAxis& along = wall.along[n];
      const int stride = n == 0 ? 1 : wall.along[0].points;
      for (int point = 0; point < wall.size(); ++point) {
        const bool is_last = point / stride % along.points + 1 == along.points;
        if (is_last && along.ends[1] != LatticeAxis::periodic) continue;
        const int here = wall.first + point,
                  next = here + stride * (is_last ? 1 - along.points : 1);
        const double term = (plain[next] - plain[here]) / (24 * 9);
        row[next] += term;
        row[here] -= term;
      }
    }
  }
};

}  // namespace

WallLattice::WallLattice(const MeshSpec& mesh, const GravitySides& sides, int most_points) {
  const int dimensions = mesh.shape.dimensions;
  for (int side = 0; side < 2 * dimensions; ++side) {
    axes[side / 2].low = mesh.low[side / 2];
    axes[side / 2].ends[side % 2] = sides.is_held(side)                     ? LatticeAxis::open
                                    : sides.is(side, GravitySide::periodic) ? LatticeAxis::periodic
                                                                            : LatticeAxis::mirror;
  }
  // Axes with equal spacings are thinned together, so that the lattice keeps the mesh's symmetry.
  for (Int3 thinning{1, 1, 1};; is_thinned = true) {
    double finest = infinity;
    for (int axis = 0; axis < dimensions; ++axis) {
      LatticeAxis& along = axes[axis];
      along.points = ceil_div(mesh.cells[axis], thinning[axis]);
      along.spacing = (mesh.high[axis] - mesh.low[axis]) / along.points;
      if (along.points > 1) finest = min(finest, along.spacing);
    }
    number_points(sides);
    if (size <= most_points) return;
    for (int axis = 0; axis < dimensions; ++axis)
      thinning[axis] += axes[axis].spacing < 1.001 * finest ? 1 : 0;
  }
}

void WallLattice::number_points(const GravitySides& sides) {
  std::int64_t count = 0;
  for (int side = 0; side < 6; ++side) {
    if (!sides.is_held(side)) continue;
    const int u = first_tangent(side / 2), v = second_tangent(side / 2);
    walls[side] = {static_cast<int>(count), {u, v}, {axes[u], axes[v]}};
    count = min<std::int64_t>(count + std::int64_t{axes[u].points} * axes[v].points, INT32_MAX);
  }
  size = static_cast<int>(count);
}

std::vector<double> green_matrix(const MeshSpec& mesh, const WallLattice& lattice) {
  std::array<LatticeAxis, 3> fine = lattice.axes;
  for (int axis = 0; axis < mesh.shape.dimensions; ++axis)
    fine[axis].points *= 3, fine[axis].spacing /= 3;
  std::vector<Thirds> sources;
  std::vector<Int3> targets;
  for (int side = 0; side < 6; ++side) {
    const std::optional<WallPoints>& wall = lattice.walls[side];
    if (!wall) continue;
    sources.emplace_back(mesh, side, *wall);
    const int in_row = wall->along[0].points;
    for (int n = 0; n < wall->size(); ++n)
      targets.push_back((Int3{1, 1, 1} + 2 * mesh.shape.used()) *
                        place_on(lattice.axes, side, n % in_row, n / in_row));
  }
  Green green(mesh, fine);
  const double scale = -1 / (4 * pi * unused_measure(mesh));
  const std::size_t size = targets.size(), band = green_band;
  std::vector<double> matrix(ceil_div(size, band) * band * size), row(size);
  for (std::size_t n = 0; n < size; ++n) {
    std::ranges::fill(row, 0);
    for (const Thirds& thirds : sources) {
      const auto& [first, second] = thirds.stencils;
      for (int j = 0; j < std::ssize(second); ++j) {
        for (int i = 0; i < std::ssize(first); ++i) {
          const double g = green.between(targets[n], place_on(fine, thirds.side, i, j), thirds.own);
          thirds.wall.for_each(first[i], second[j],
                               [&](int point, double weight) { row[point] += weight * g; });
        }
      }
    }
    const std::vector<double> plain = row;
    for (const Thirds& thirds : sources) thirds.add_slopes(plain, row);
    for (std::size_t column = 0; column < size; ++column)
      matrix[(n / band * size + column) * band + n % band] = scale * row[column];
  }
  return matrix;
}

}  // namespace tumult
