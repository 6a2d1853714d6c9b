// Between the mesh's fields and the solver's arrays; and what is measured on the fields.
#include "physics/radiation/coupling/kernels.hpp"
#include "solvers/grid_loops.hpp"

namespace tumult {
namespace {

struct SetEquilibrium : RadiationWork {
  double temperature;  // if negative, the matter's

  TUMULT_INLINE void operator()(int b, const Int3& at, int /*n*/) const {
    spectrum.for_each(temperature < 0 ? matter.temperature(b, at) : temperature,
                      [&](int g, double emitted, double) {
                        stored_energy(b)(at, g) = static_cast<Real>(emitted);
                      });
  }
};

// A cell that hydrodynamics left invalid spoils the solve, which ends at once.
struct Load : RadiationWork {
  TUMULT_INLINE void operator()(int b, const Int3& at, int n) const {
    const bool valid = matter.closed(b)(at, ClosedFields::modulus) > 0;
    const double t = cell(b, iterate_temperature, n) = matter.temperature(b, at);
    const Heat own = matter.heat(b, at, t);
    cell(b, gained, n) = 0;
    cell(b, hottest_iterate, n) = t;
    cell(b, start_energy, n) = own.energy;
    cell(b, start_capacity, n) = own.capacity;
    for (int g = 0; g < spectrum.groups; ++g) {
      energy(b, g, n) = stored_energy(b)(at, g);
      start(b, g, n) = valid ? energy(b, g, n) : infinity;
    }
  }
};

// The radiation that a cell has, and what its matter could add in the step.
struct WeighCells : RadiationWork {
  TUMULT_INLINE void operator()(int b, const Int3& at, int n) const {
    const double t = cell(b, iterate_temperature, n), heat = cell(b, start_capacity, n) * t;
    for_each_emitted(b, n, t, [&](int g, double emitted, double) {
      const double k = coupling(b, g, n);
      spare(b, g, n) =
          (energy(b, g, n) + min(k / (1 + k) * emitted, heat)) * geometry(b).volume(at);
    });
  }
};

struct AddSource : RadiationWork {
  Position low, high;
  double amount, temperature;

  TUMULT_INLINE void operator()(int b, const Int3& at, int n) const {
    const Geometry& block = geometry(b);
    double covered = amount;
    for (int axis = 0; axis < grid.shape.dimensions; ++axis) {
      const double from = block.position(axis, at[axis]), to = block.position(axis, at[axis] + 1);
      const int power = axis == 0 ? block.radial.power : 0;
      const auto within = [&](double x) { return power == 0 ? x : power == 1 ? x * x : x * x * x; };
      covered *= (within(min(max(high[axis], from), to)) - within(min(max(low[axis], from), to))) /
                 (within(to) - within(from));
    }
    if (covered == 0) return;
    const double square = temperature * temperature,
                 scale = covered / (spectrum.a * square * square);
    spectrum.for_each(temperature,
                      [&](int g, double emitted, double) { start(b, g, n) += scale * emitted; });
  }
};

struct Weigh : RadiationWork {
  Values values;
  double sign;

  TUMULT_INLINE void operator()(int b, const Int3& at, int n) const {
    for (int g = 0; g < spectrum.groups; ++g)
      spare(b, g, n) = max(sign * values(b, g, n), 0.0) * geometry(b).volume(at);
  }
};

struct StoreEnergy : RadiationWork {
  double factor;

  TUMULT_INLINE void operator()(int b, const Int3& at, int n) const {
    for (int g = 0; g < spectrum.groups; ++g)
      stored_energy(b)(at, g) = static_cast<Real>(factor * max(start(b, g, n), 0.0));
  }
};

struct StoreFlux : RadiationWork {
  int axis;

  TUMULT_INLINE void operator()(int b, const Int3& face, int n) const {
    const double opening = dt * geometry(b).area(axis, face);
    for (int g = 0; g < spectrum.groups; ++g)
      stored_flux(b).element(axis)(face, g) =
          opening > 0 ? static_cast<Real>(crossing(axis, b, g, n) / opening) : 0;
  }
};

struct MeasureFronts {
  MatterView matter;
  RefinementControl control;
  DeviceSpan<const BlockInfo> info;
  Int3 used;
  DeviceSpan<Tally> results;

  TUMULT_INLINE void operator()(const Loop<no_ghost>::Range& cells, int b) const {
    inner_tally(cells, Max<Tally>(), &results[b], [&](auto at) {
      const auto across = [&](int axis) {
        return matter.temperature(b, at.ijk + used * unit(axis)) -
               matter.temperature(b, at.ijk - used * unit(axis));
      };
      const Position jump{across(0), across(1), across(2)},
          x = info[b].geometry.centre(at.ijk) * Position{1, 1.0 * used.y, 1.0 * used.z};
      const double t = matter.temperature(b, at.ijk);
      const bool counts = t > control.least_temperature &&
                          matter.density(b, at.ijk) > control.least_density &&
                          (control.radius <= 0 || sqrt(dot(x, x)) <= control.radius);
      return ordered_key(counts ? sqrt(dot(jump, jump)) / t : 0);
    });
  }
};

struct SumGroups {
  FieldView groups, result;
  double a;  // 0 for the energy itself

  TUMULT_INLINE void operator()(const Loop<no_ghost>::Range& cells, int b) const {
    inner(cells, [&](auto at) {
      double sum = 0;
      for (int g = 0; g < groups.components; ++g) sum += groups(b)(at, g);
      result(b)(at) = static_cast<Real>(a > 0 ? sqrt(sqrt(sum / a)) : sum);
    });
  }
};

}  // namespace

void set_equilibrium(const RadiationWork& work, const std::optional<double>& temperature) {
  for_cells("initial radiation", work.grid, SetEquilibrium{work, temperature.value_or(-1)});
}

void load_state(const RadiationWork& work) { for_cells("load radiation", work.grid, Load{work}); }

void weigh_cells(const RadiationWork& work) {
  for_cells("weigh cells", work.grid, WeighCells{work});
}

void add_source(const RadiationWork& work, const RadiationSource& source, double duration) {
  for_cells("radiation source", work.grid,
            AddSource{work, source.low, source.high, source.power * duration,
                      source.temperature.value_or(1)});
}

void weigh(const RadiationWork& work, const Values& values, double sign) {
  for_cells("weigh radiation", work.grid, Weigh{work, values, sign});
}

void store_state(const RadiationWork& work, double factor) {
  for_cells("store radiation", work.grid, StoreEnergy{work, factor});
  for (int axis = 0; axis < work.grid.shape.dimensions; ++axis)
    for_faces("store flux", work.grid, axis, StoreFlux{work, axis});
}

void measure_fronts(const Mesh& mesh, const MatterView& matter, const RefinementControl& control,
                    DeviceSpan<Tally> results) {
  for (const Partition& blocks : mesh.partitions())
    Loop<no_ghost>::outer(
        "radiation fronts", mesh.space(blocks.all),
        MeasureFronts{matter, control, mesh.info().device(), mesh.shape().used(), results});
}

void sum_groups(const Mesh& mesh, Field groups, Field result,
                std::optional<double> as_temperature) {
  for (const Partition& blocks : mesh.partitions())
    Loop<no_ghost>::outer(
        "sum groups", mesh.space(blocks.all, Domain::entire),
        SumGroups{mesh.view(groups), mesh.view(result), as_temperature.value_or(0)});
}

}  // namespace tumult
