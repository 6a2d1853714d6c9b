#include "physics/self_gravity/isolated.hpp"

#include <algorithm>

#include "solvers/grid_loops.hpp"

namespace tumult {
namespace {

static_assert(green_band % lane_count == 0);

// The sheet is summed in integers, whose order does not matter.
constexpr double quanta_in_all = 0x1p60;

// For kernels that visit the ghosts beyond one side of every block.
struct OnWall {
  GridView view;
  WallPoints points;
  int side;

  TUMULT_INLINE bool has_wall(int b) const { return view.links[6 * b + side].kind == Link::wall; }
  TUMULT_INLINE int offset(const Int3& ghost) const { return dot(view.grid.layout.strides, ghost); }
  TUMULT_INLINE double position(int b, const Int3& ghost, int axis) const {
    return view.geometry(b).position(axis, ghost[axis] + 0.5);
  }
};

struct Deposit : OnWall {
  Values conductance, screened;
  double quantum;
  Tally* quanta;

  TUMULT_INLINE void operator()(int b, const Int3& ghost) const {
    if (!has_wall(b)) return;
    const int beyond = offset(ghost), inside = beyond - view.step_to(side);
    const double flux = -conductance(b, 0, max(beyond, inside)) * screened(b, 0, inside) / quantum;
    const auto along = [&](int n) {
      const int axis = points.tangents[n];
      return points.along[n].covering(position(b, ghost, axis), view.geometry(b).width[axis]);
    };
    points.for_each(along(0), along(1), [&](int point, double weight) {
      tally(Sum<Tally>(), &quanta[point], static_cast<Tally>(weight * flux));
    });
  }
};

struct SumSheet {
  const double *matrix, *sheet;
  int size;
  double* potentials;

  TUMULT_INLINE void operator()(std::int64_t strip) const {
    const std::int64_t first = strip * lane_count;
    const double* row = matrix + first / green_band * size * green_band + first % green_band;
    Lanes sum = 0;
    for (int n = 0; n < size; ++n, row += green_band) sum += load(row, lane_count) * sheet[n];
    store(potentials + first, lane_count, sum);
  }
};

struct Interpolate : OnWall {
  const double* potentials;
  Values potential;

  TUMULT_INLINE void operator()(int b, const Int3& ghost) const {
    if (!has_wall(b)) return;
    double sum = 0;
    const auto along = [&](int n) {
      return points.along[n].around(position(b, ghost, points.tangents[n]));
    };
    points.for_each(along(0), along(1),
                    [&](int point, double weight) { sum += weight * potentials[point]; });
    potential(b, 0, offset(ghost)) = sum;
  }
};

}  // namespace

IsolatedSides::IsolatedSides(const MeshSpec& mesh, const SelfGravityParams& params)
    : sides_(params.sides),
      lattice_(mesh, params.sides, params.boundary_points),
      matrix_(green_matrix(mesh, lattice_)),
      potentials_(ceil_div<std::size_t>(lattice_.size, green_band) * green_band) {}

double IsolatedSides::fill(const GridView& view, const Faces& conductance, const Values& screened,
                           double source, const Values& potential) {
  const Grid& grid = view.grid;
  const double quantum = source > 0 ? source / quanta_in_all : 1;
  quanta_.assign(std::vector<Tally>(lattice_.size));
  for (int side = 0; side < 6; ++side) {
    if (const std::optional<WallPoints>& wall = lattice_.walls[side])
      par_for(
          "gravity: deposit on sides", grid.blocks, ghosts_beyond(grid.shape, side),
          Deposit{{view, *wall, side}, conductance[side / 2], screened, quantum, quanta_.data()});
  }
  std::vector<Tally> quanta = quanta_.to_vector();
  ranks::combine(quanta, ranks::Combine::sum);
  std::vector<double> sheet(quanta.size());
  for (std::size_t n = 0; n < sheet.size(); ++n)
    sheet[n] = quantum * static_cast<double>(quanta[n]);
  sheet_.assign(sheet);
  par_for("gravity: sum over sides", ceil_div(lattice_.size, lane_count),
          SumSheet{matrix_.data(), sheet_.data(), lattice_.size, potentials_.data()});
  for (int side = 0; side < 6; ++side) {
    const std::optional<WallPoints>& wall = lattice_.walls[side];
    if (wall && sides_.is(side, GravitySide::isolated))
      par_for("gravity: potential on sides", grid.blocks, ghosts_beyond(grid.shape, side),
              Interpolate{{view, *wall, side}, potentials_.data(), potential});
  }
  return lattice_.is_thinned ? static_cast<double>(std::ranges::max(quanta)) / quanta_in_all : 0;
}

}  // namespace tumult
