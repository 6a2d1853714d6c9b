#include "mesh/remesh/indicators.hpp"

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

// A GPU does best if each thread takes several cells before it combines its result with others'.
using Cells = Loop<unconstrained, Order::bovi>;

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

  template <Indicator indicator>
  TUMULT_INLINE void take(const Cells::Range& range, const BlockView& q, const Item& item,
                          Tally* result) const {
    const Int3 steps = used * q.strides;
    const int component = item.component;
    const Real guard = item.guard;
    const auto along = [&](auto at, int step) {
      const Real* centre = &q(at, component);
      return ordered_key(measure<indicator>(centre[-step], *centre, centre[step], guard));
    };
    if (used.z == 0 && indicator >= Indicator::first_derivative) {  // which spares a division
      inner_tally(range, Max<Tally>(), result,
                  [&](auto at) { return max(along(at, 1), along(at, steps.y)); });
    } else {
      inner_tally(range, Max<Tally>(), result, [&](auto at) {
        return max(along(at, 1), max(along(at, steps.y), along(at, steps.z)));
      });
    }
  }

  TUMULT_INLINE void operator()(const Cells::Range& range, int b) const {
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
      Cells::outer("indicate", mesh.space(partition.*blocks, Domain::interior, 1), kernel);
  }
  readback.read(found_, read_);
}

}  // namespace tumult
