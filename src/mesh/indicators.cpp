#include "mesh/indicators.hpp"

#include "exec/loops.hpp"

namespace tumult {
namespace {

template <Indicator indicator>
TUMULT_INLINE Real measure(Real below, Real q, Real above) {
  constexpr Real guard = 1e-20_r;
  if constexpr (indicator == Indicator::largest) return q;
  if constexpr (indicator == Indicator::negated_smallest) return -q;
  if constexpr (indicator == Indicator::difference) return 0.5_r * abs(above - below);
  if constexpr (indicator == Indicator::first_derivative)
    return 0.5_r * abs(above - below) / (abs(q) + guard);
  const Real mean = 0.5_r * (above + below);
  return abs(mean - q) / ((abs(mean) + abs(q)) + guard);
}

template <Indicator indicator>
struct IndicatorKernel {
  FieldView view;
  int id, component, dimensions;
  DeviceSpan<Tally> results;

  TUMULT_INLINE void operator()(const Loop<>::Range& range, int b) const {
    if (view.slot(b, id) == nullptr) return tally(Max<Tally>(), &results[b], ordered_key(0.0));
    const BlockView q = view(b, id);
    for (int axis = 0; axis < (indicator < Indicator::difference ? 1 : dimensions); ++axis) {
      const int step = q.strides[axis];
      inner_tally(range, Max<Tally>(), &results[b], [&](auto at) {
        const Real* centre = &q(at, component);
        return ordered_key(measure<indicator>(centre[-step], *centre, centre[step]));
      });
    }
  }
};

template <Indicator indicator>
void run(const Mesh& mesh, const Variable& variable, int component, const Array<Tally>& results) {
  const IndicatorKernel<indicator> kernel{mesh.view(variable.field), variable.id, component,
                                          mesh.shape().dimensions, results.span()};
  for (const Partition& partition : mesh.partitions()) {
    Loop<>::outer("indicate", mesh.space(partition.all, Domain::interior, 1), kernel);
  }
}

}  // namespace

std::vector<double> indicate(const Mesh& mesh, Indicator indicator, const Variable& variable,
                             int component) {
  constexpr std::array kernels{run<Indicator::largest>, run<Indicator::negated_smallest>,
                               run<Indicator::difference>, run<Indicator::first_derivative>,
                               run<Indicator::second_derivative>};
  Array<Tally>& results = mesh.tallies();
  results.assign(std::vector<Tally>(mesh.blocks(), Max<Tally>::identity));
  kernels[static_cast<int>(indicator)](mesh, variable, component, results);
  std::vector<double> values;
  for (const Tally key : results.to_vector()) values.push_back(from_ordered_key(key));
  return values;
}

}  // namespace tumult
