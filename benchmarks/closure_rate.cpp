// How many hard mixed cells are closed in a second, from no guess and from one that is 1% off.
//
//   closure_rate [CELLS.csv]
//
// A row of the file is: id, count, 4 materials, 4 partial densities, energy, and the true pressure,
// temperature and 4 volume fractions. Without a file, 20,000 cells are drawn.
#include <algorithm>
#include <cstdio>
#include <fstream>
#include <random>
#include <sstream>

#include "driver/console.hpp"
#include "driver/requests.hpp"
#include "exec/par_for.hpp"
#include "matter/closure/close.hpp"
#include "matter/library.hpp"
#include "mesh/ranks/ranks.hpp"

namespace tumult {
namespace {

struct KnownCell {
  int count, materials[4];
  double masses[4], energy, pressure, temperature, fractions[4];
};

std::vector<Eos> five_materials() {
  return {Gas{1.4, 7.18e6, 0, 0, 0}, Gas{5.0 / 3, 3.116e7, 0, 0, 0},
          Gas{2.35, 1.816e7, 1e10, 0, -1.167e10}, material_library().at("copper").eos,
          material_library().at("aluminium").eos};
}

std::vector<KnownCell> read_cells(const char* path) {
  std::vector<KnownCell> cells;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    std::ranges::replace(line, ',', ' ');
    std::istringstream row(line);
    KnownCell cell{};
    int id = 0;
    row >> id >> cell.count;
    for (int& material : cell.materials) row >> material;
    for (double& mass : cell.masses) row >> mass;
    row >> cell.energy >> cell.pressure >> cell.temperature;
    for (double& fraction : cell.fractions) row >> fraction;
    if (row) cells.push_back(cell);
  }
  return cells;
}

// Pressures of 1e5 to 1e13, temperatures of 250 to 1e5, and mass fractions down to 1e-10.
std::vector<KnownCell> draw_cells(const std::vector<Eos>& models) {
  std::mt19937 random(1);
  const auto decades = [&](double low, double high) {
    return std::pow(10, std::uniform_real_distribution(low, high)(random));
  };
  std::vector<KnownCell> cells;
  for (std::array order{0, 1, 2, 3, 4}; cells.size() < 20000;) {
    std::ranges::shuffle(order, random);
    KnownCell cell{
        2 + static_cast<int>(cells.size() % 3), {}, {}, 0, decades(5, 13), decades(2.4, 5)};
    double volume = 0;
    bool stable = true;
    for (int k = 0; k < cell.count; ++k) {
      Lookup lookup;
      const Eos& eos = models[cell.materials[k] = order[k]];
      const Thermo state =
          eos.at(eos.density(cell.pressure, cell.temperature, lookup), cell.temperature, lookup);
      stable = stable && abs(state.pressure / cell.pressure - 1) < 1e-8 && state.modulus() > 0;
      cell.masses[k] = k == 0 ? 1 : decades(-10, 0);
      volume += cell.fractions[k] = cell.masses[k] / state.density;
      cell.energy += cell.masses[k] * state.energy;
    }
    for (int k = 0; k < cell.count; ++k) cell.masses[k] /= volume, cell.fractions[k] /= volume;
    cell.energy /= volume;
    if (stable) cells.push_back(cell);
  }
  return cells;
}

struct Outcome {
  float error;
  int iterations;
};

struct Solve {
  DeviceSpan<Eos> models;
  DeviceSpan<KnownCell> cells;
  int size;
  bool warm;
  DeviceSpan<Outcome> outcomes;

  TUMULT_INLINE void operator()(std::int64_t n) const {
    const int id = static_cast<int>(n % size);
    const KnownCell& cell = cells[id];
    const auto off = [](int parity) { return parity % 2 == 0 ? 1.01 : 0.99; };
    double volume = 0;
    for (int k = 0; k < cell.count; ++k) volume += off(id + k) * cell.fractions[k];
    Mixture mixture;
    for (int k = 0; k < cell.count; ++k)
      mixture.add(models[cell.materials[k]], cell.masses[k],
                  warm ? cell.masses[k] * volume / (off(id + k) * cell.fractions[k]) : 0);
    const Conditions given{1, cell.energy, 0, warm ? off(id / 2) * cell.temperature : 0};
    const Closed closed = close_mixture(mixture, mixture.members(), given, PteParams{});
    double error = max(abs(closed.pressure / cell.pressure - 1),
                       abs(closed.temperature / cell.temperature - 1));
    for (int k = 0; k < cell.count; ++k)
      error = max(error, abs(cell.masses[k] / (mixture.density(k) * cell.fractions[k]) - 1));
    outcomes[n] = {closed.converged ? static_cast<float>(error) : 1, closed.iterations};
  }
};

void measure(const std::vector<Eos>& models, const std::vector<KnownCell>& cells, bool warm) {
  const Array<Eos> device_models(models);
  const Array<KnownCell> device_cells(cells);
  const Array<Outcome> outcomes(50 * cells.size());
  const auto count = static_cast<std::int64_t>(outcomes.size());
  std::array<double, 5> seconds{};
  for (double& pass : seconds) {
    const Stopwatch watch;
    par_for("close", count,
            Solve{device_models.span(), device_cells.span(), static_cast<int>(cells.size()), warm,
                  outcomes.span()});
    backend::fence();
    pass = watch.seconds();
  }
  std::ranges::sort(seconds);
  double right = 0, iterations = 0;
  for (const Outcome& outcome : outcomes.to_vector()) {
    right += outcome.error <= 1e-6 ? 1 : 0;
    iterations += outcome.iterations;
  }
  const auto total = static_cast<double>(count);
  std::printf("%s: %.3g cells/s, %.3f%% right to 1e-6, %.2f iterations\n", warm ? "warm" : "cold",
              total / seconds[2], 100 * right / total, iterations / total);
}

}  // namespace
}  // namespace tumult

int main(int argc, char** argv) {
  using namespace tumult;
  ranks::initialise();
  const std::vector<Eos> models = five_materials();
  const std::vector<KnownCell> cells = argc > 1 ? read_cells(argv[1]) : draw_cells(models);
  if (cells.empty()) {
    warn("the file holds no cells");
    return 2;
  }
  say(describe_build());
  for (const bool warm : {false, true}) measure(models, cells, warm);
}
