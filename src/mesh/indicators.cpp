#include "mesh/indicators.hpp"

#include "exec/loops.hpp"

namespace tumult {
namespace {

template <Indicator indicator>
TUMULT_INLINE Real measure(Real below, Real q, Real above, Real guard) {
  if constexpr (indicator == Indicator::largest) return q;
  if constexpr (indicator == Indicator::negated_smallest) return -q;
  if constexpr (indicator == Indicator::size) return abs(q);
  if constexpr (indicator == Indicator::difference) return 0.5_r * abs(above - below);
  if constexpr (indicator == Indicator::first_derivative)
    return 0.5_r * abs(above - below) / (abs(q) + guard);
  const Real mean = 0.5_r * (above + below);
  return abs(mean - q) / ((abs(mean) + abs(q)) + guard);
}

template <Indicator indicator>
struct IndicatorKernel {
  FieldView view;
  int id, component;
  Real guard;
  Int3 used;
  DeviceSpan<Tally> results;

  TUMULT_INLINE void operator()(const Loop<>::Range& range, int b) const {
    if (view.slot(b, id) == nullptr) return tally(Max<Tally>(), &results[b], ordered_key(0.0));
    const BlockView q = view(b, id);
    const Int3 steps = used * q.strides;
    inner_tally(range, Max<Tally>(), &results[b], [&](auto at) {
      const Real* centre = &q(at, component);
      const auto along = [&](int step) {
        return ordered_key(measure<indicator>(centre[-step], *centre, centre[step], guard));
      };
      return max(along(1), max(along(steps.y), along(steps.z)));
    });
  }
};

template <Indicator indicator>
void run(const Mesh& mesh, const Gauge& gauge, DeviceSpan<Tally> results) {
  const IndicatorKernel<indicator> kernel{mesh.view(gauge.variable.field),
                                          gauge.variable.id,
                                          gauge.component,
                                          max(static_cast<Real>(gauge.negligible), real_tiny),
                                          mesh.shape().used(),
                                          results};
  for (const Partition& partition : mesh.partitions()) {
    Loop<>::outer("indicate", mesh.space(partition.all, Domain::interior, 1), kernel);
  }
}

}  // namespace

std::vector<std::vector<double>> indicate(const Mesh& mesh, const std::vector<Gauge>& gauges) {
  constexpr std::array kernels{run<Indicator::largest>,
                               run<Indicator::negated_smallest>,
                               run<Indicator::size>,
                               run<Indicator::difference>,
                               run<Indicator::first_derivative>,
                               run<Indicator::second_derivative>};
  Array<Tally>& results = mesh.tallies();
  const std::size_t blocks = mesh.blocks();
  results.assign(std::vector<Tally>(gauges.size() * blocks, Max<Tally>::identity));
  for (std::size_t n = 0; n < gauges.size(); ++n)
    kernels[static_cast<int>(gauges[n].indicator)](mesh, gauges[n], {results.data() + n * blocks});
  const std::vector<Tally> keys = results.to_vector();
  std::vector<std::vector<double>> values(gauges.size());
  for (std::size_t n = 0; n < keys.size(); ++n)
    values[n / blocks].push_back(from_ordered_key(keys[n]));
  return values;
}

}  // namespace tumult
