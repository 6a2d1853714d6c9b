#include "physics/common/uniform_ghosts.hpp"

#include <algorithm>

#include "exec/loops.hpp"

namespace tumult {
namespace {

// The values travel with the launch, since a copy to the device would wait for it.
struct FillGhosts {
  static constexpr int capacity = 32;

  struct Setting {
    Field field;
    int component;
    Real value;
  };

  Pack pack;
  int id;
  int count = 0;
  Setting settings[capacity] = {};

  TUMULT_INLINE void operator()(const Loop<no_ghost>::Range& cells, int b) const {
    for (int n = 0; n < count; ++n) {
      const Setting setting = settings[n];
      const FieldView& view = pack.view(setting.field);
      for (const int array : pack.ids_of(view, b)) {
        const BlockView q = view(b, array);
        const Real value = !view.sparse || array == id ? setting.value : 0;
        inner(cells, [&](auto at) { q(at, setting.component) = value; });
      }
    }
  }
};

}  // namespace

void fill_uniform_ghosts(const BoundaryWork& work, const Fields& fields, const Fluid& fluid,
                         const PureMatter& matter) {
  if (std::ranges::count(work.fields.host(), fluid.mass) == 0) return;
  FillGhosts kernel{work.pack, matter.id};
  const auto launch = [&] {
    Loop<no_ghost>::outer("inflow", work.ghosts, kernel);
    kernel.count = 0;
  };
  for (const StateLayout::Declared& variable : fluid.state.variables()) {
    for (int c = 0; c < fields[variable.field].components; ++c) {
      if (kernel.count == FillGhosts::capacity) launch();
      kernel.settings[kernel.count++] = {variable.field, c,
                                         static_cast<Real>(variable.value(matter, c))};
    }
  }
  launch();
}

}  // namespace tumult
