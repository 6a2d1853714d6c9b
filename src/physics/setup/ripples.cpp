#include "physics/setup/ripples.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

namespace tumult {
namespace {

// The factors of cos k_n y and sin k_n y at one z; or the cosine and the sine themselves.
struct Wave {
  double cosine, sine;
};

// Each mode is the one before, turned by the angle of the wave that is 1 cm long.
std::vector<Wave> waves_at(double s, const Ripples::Params& params) {
  constexpr double turn = 2 * std::numbers::pi;
  const Wave step{std::cos(turn * s), std::sin(turn * s)};
  Wave wave{std::cos(turn * params.first_mode * s), std::sin(turn * params.first_mode * s)};
  std::vector<Wave> waves(params.modes);
  for (Wave& mode : waves) {
    mode = wave;
    wave = {mode.cosine * step.cosine - mode.sine * step.sine,
            mode.sine * step.cosine + mode.cosine * step.sine};
  }
  return waves;
}

// The whole cells are added first, which is exact, so that the block's corner changes no bit.
double sample_position(Geometry geometry, int axis, int cell, int sample, int samples) {
  geometry.corner[axis] += cell;
  return geometry.position(axis, (sample + 0.5) / samples);
}

// The sum over m. In 2D, the first of each n stands for them all.
std::vector<Wave> sum_along_z(const std::vector<std::array<double, 4>>& modes,
                              const Ripples::Params& params, int dimensions, double z) {
  const std::vector<Wave> along_z =
      dimensions > 2 ? waves_at(z, params) : std::vector<Wave>{{1.0 * params.modes, 0}};
  std::vector<Wave> factors(dimensions > 1 ? params.modes : 0);
  for (std::size_t n = 0; n < factors.size(); ++n) {
    Wave sum{};
    for (std::size_t m = 0; m < along_z.size(); ++m) {
      const auto& [a, b, g, d] = modes[n * params.modes + m];
      sum.cosine += a * along_z[m].cosine + b * along_z[m].sine;
      sum.sine += g * along_z[m].cosine + d * along_z[m].sine;
    }
    factors[n] = sum;
  }
  return factors;
}

}  // namespace

Ripples::Ripples(const Params& params, int dimensions) : params_(params), dimensions_(dimensions) {
  std::mt19937 random(params.seed);
  std::uniform_real_distribution<double> uniform(-1, 1);
  modes_.resize(std::size_t{1} * params.modes * params.modes);
  for (std::array<double, 4>& mode : modes_) {
    for (double& coefficient : mode)
      height_ += std::abs(coefficient = params.amplitude * uniform(random));
  }
  height_ *= dimensions == 2 ? params.modes : 1;
}

std::vector<double> Ripples::left_shares(const Shape& shape, const Geometry& geometry) const {
  const Int3 cells = shape.cells;
  const bool left = geometry.position(0, cells.x) < params_.x0 - height_;
  std::vector<double> shares(shape.interior().size(), left ? 1 : 0);
  if (left || geometry.position(0, 0) > params_.x0 + height_) return shares;

  std::unique_lock lock(mutex_);
  Rows& known = known_[{geometry.width.x, geometry.corner.y, geometry.corner.z, 1.0 * cells.y,
                        1.0 * cells.z}];
  lock.unlock();
  std::call_once(known.found, [&] { known.rows = find_rows(shape, geometry); });

  const int lines = samples_along(1) * samples_along(2);
  auto share = shares.begin();
  for (const Row& row : known.rows) {
    auto crossing = row.begin();
    int beyond = lines;  // those that meet the surface to the right of the cell
    for (int i = 0; i < cells.x; ++i) {
      int left_samples = 0;
      for (; crossing != row.end() && crossing->cell <= geometry.corner.x + i; ++crossing) {
        beyond -= crossing->lines;
        if (crossing->cell == geometry.corner.x + i) left_samples = crossing->left_samples;
      }
      *share++ = (left_samples + beyond * params_.samples) / (1.0 * params_.samples * lines);
    }
  }
  return shares;
}

// The sum over m is shared by all y, so a sample costs as many terms as one axis has modes.
std::vector<Ripples::Row> Ripples::find_rows(const Shape& shape, const Geometry& geometry) const {
  const std::size_t along_y = samples_along(1), along_z = samples_along(2);
  std::vector<std::vector<Wave>> factors;
  for (int k = 0; k < shape.cells.z; ++k) {
    for (int s = 0; s < samples_along(2); ++s)
      factors.push_back(sum_along_z(modes_, params_, dimensions_,
                                    sample_position(geometry, 2, k, s, params_.samples)));
  }
  std::vector<Row> rows(std::size_t{1} * shape.cells.y * shape.cells.z);
  std::vector<double> cosines(params_.modes * along_y), sines(cosines.size()), x(along_y);
  for (int j = 0; j < shape.cells.y; ++j) {
    for (int s = 0; s < samples_along(1); ++s) {
      const std::vector<Wave> waves =
          waves_at(sample_position(geometry, 1, j, s, params_.samples), params_);
      for (std::size_t n = 0; n < waves.size(); ++n) {
        cosines[n * along_y + s] = waves[n].cosine;
        sines[n * along_y + s] = waves[n].sine;
      }
    }
    for (std::size_t plane = 0; plane < factors.size(); ++plane) {
      std::ranges::fill(x, params_.x0);
      for (std::size_t n = 0; n < factors[plane].size(); ++n) {
        const Wave factor = factors[plane][n];
        for (std::size_t s = 0; s < along_y; ++s)
          x[s] += factor.cosine * cosines[n * along_y + s] + factor.sine * sines[n * along_y + s];
      }
      Row& row = rows[plane / along_z * shape.cells.y + j];
      for (const double surface : x) add_crossing(row, geometry, surface);
    }
  }
  return rows;
}

// With an odd number of cells across the domain, faces lie at half widths from its middle.
void Ripples::add_crossing(Row& row, const Geometry& geometry, double x) const {
  const double n = params_.samples, width = geometry.width.x;
  const double offset = geometry.corner.x - std::floor(geometry.corner.x);
  const double cell = std::floor((x - geometry.middle.x) / width - offset) + offset;
  const double face = geometry.middle.x + cell * width;
  auto crossing = std::ranges::lower_bound(row, cell, {}, &Crossing::cell);
  if (crossing == row.end() || crossing->cell != cell)
    crossing = row.insert(crossing, {cell, 0, 0});
  ++crossing->lines;
  crossing->left_samples +=
      static_cast<int>(min(n, max(0.0, std::ceil(n * (x - face) / width - 0.5))));
}

}  // namespace tumult
