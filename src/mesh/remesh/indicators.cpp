#include "mesh/remesh/indicators.hpp"

#include "exec/loops.hpp"

namespace tumult {
namespace {

// The largest along the axes whose steps are given. The first derivative needs only one division,
// since rounding keeps the order of quotients.
template <Indicator indicator, class... Steps>
TUMULT_INLINE Real measure(const Real* q, Real guard, Steps... steps) {
  if constexpr (indicator == Indicator::largest) return *q;
  if constexpr (indicator == Indicator::negated_smallest) return -*q;
  if constexpr (indicator == Indicator::size) return abs(*q);
  const auto along = [&](int step) {
    if constexpr (indicator != Indicator::second_derivative) return 0.5_r * abs(q[step] - q[-step]);
    const Real mean = 0.5_r * (q[step] + q[-step]);
    return abs(mean - *q) / ((abs(mean) + abs(*q)) + guard);
  };
  Real most = along(1);
  ((most = max(most, along(steps))), ...);
  return indicator == Indicator::first_derivative ? most / (abs(*q) + guard) : most;
}

struct Indicate {
  static constexpr int capacity = 8;

  struct Item {
    Indicator indicator;
    Field field;
    int id, component;
    Real guard;
  };

  Pack pack;
  Int3 used;
  Tally* results;
  std::size_t each;  // results of a block
  int count = 0;
  Item items[capacity] = {};

  template <Indicator indicator, class Range>
  TUMULT_INLINE void take(const Range& range, const BlockView& q, const Item& item,
                          Tally* result) const {
    const Int3 steps = used * q.strides;
    const int component = item.component;
    const Real guard = item.guard;
    const auto along = [&](auto... others) {
      inner_tally(range, Max<Tally>(), result, [&](auto at) {
        return ordered_key(measure<indicator>(&q(at, component), guard, others...));
      });
    };
    used.z == 0 ? along(steps.y) : along(steps.y, steps.z);
  }

  template <class Range>
  TUMULT_INLINE void operator()(const Range& range, int b) const {
    for (int n = 0; n < count; ++n) {
      const Item& item = items[n];
      const FieldView& view = pack.view(item.field);
      Tally* result = results + b * each + n;
      if (view.slot(b, item.id) == nullptr) {
        tally(Max<Tally>(), result, ordered_key(0.0));
        continue;
      }
      const BlockView q = view(b, item.id);
      switch (item.indicator) {
        case Indicator::largest:
          take<Indicator::largest>(range, q, item, result);
          break;
        case Indicator::negated_smallest:
          take<Indicator::negated_smallest>(range, q, item, result);
          break;
        case Indicator::size:
          take<Indicator::size>(range, q, item, result);
          break;
        case Indicator::difference:
          take<Indicator::difference>(range, q, item, result);
          break;
        case Indicator::first_derivative:
          take<Indicator::first_derivative>(range, q, item, result);
          break;
        case Indicator::second_derivative:
          take<Indicator::second_derivative>(range, q, item, result);
      }
    }
  }
};

// A GPU does best if each thread takes many cells before it combines its result with others', as
// long as there are teams enough.
void launch(const IndexSpace& space, const Indicate& kernel) {
  if (space.count >= 1024)
    return Loop<unconstrained, Order::bvoi>::outer("indicate", space, kernel);
  Loop<unconstrained, Order::bovi>::outer("indicate", space, kernel);
}

void clear(const Array<Tally>& results) {
  const DeviceSpan<Tally> result = results.span();
  par_for(
      "clear measures", static_cast<std::int64_t>(results.size()),
      TUMULT_LAMBDA(std::int64_t n) { result[n] = Max<Tally>::identity; });
}

}  // namespace

void Measures::take(const Mesh& mesh, std::span<const Gauge> gauges, BlockList Partition::*blocks,
                    Readback& readback) {
  gauges_ = gauges.size();
  found_.resize(mesh.blocks() * gauges_);
  clear(found_);
  for (std::size_t n = 0; n < gauges_;) {
    Indicate kernel{mesh.pack(), mesh.shape().used(), found_.data() + n, gauges_};
    for (; n < gauges_ && kernel.count < Indicate::capacity; ++n) {
      const auto& [indicator, variable, component, negligible] = gauges[n];
      kernel.items[kernel.count++] = {indicator, variable.field, variable.id, component,
                                      max(static_cast<Real>(negligible), real_tiny)};
    }
    for (const Partition& partition : mesh.partitions())
      launch(mesh.space(partition.*blocks, Domain::interior, 1), kernel);
  }
  readback.read(found_, read_);
}

}  // namespace tumult
