#include "physics/lasers/heating.hpp"

#include "exec/strip_loops.hpp"
#include "physics/lasers/absorption.hpp"

namespace tumult {
namespace {

struct HeatElectrons {
  MatterView matter;
  MediumRules rules;
  MediumView medium;
  DeviceSpan<const BlockInfo> info;
  double quantum;

  TUMULT_INLINE void operator()(const Strip& at) const {
    const Tally* quanta = medium.absorbed + medium.index(at.b, at.first);
    const Lanes absorbed =
        lanes_of([&](int n) { return static_cast<double>(quanta[n < at.count ? n : 0]); });
    if (!any(absorbed > 0)) return;
    const Lanes energy = quantum * absorbed / volume_of(info[at.b].geometry, at);
    matter.add_heat(at, energy);
    if (!matter.separate) return;
    const auto rate_of = [&](const Constituent& part) -> Lanes {
      if (all(part.fraction == 1)) return 1;
      return select(part.fraction == 1, 1,
                    absorber_of(matter, rules, part, matter.temperature(at, part)).rate);
    };
    Lanes rate = 0;
    matter.for_each(at, [&](const Constituent& part) { rate += rate_of(part); });
    matter.for_each(at, [&](const Constituent& part) {
      matter.give_heat(at, part, select(absorbed > 0, energy * (rate_of(part) / rate), 0));
    });
  }
};

// A cell of depth tau may warm until it is transparent, which is by the factor tau^(2/3).
struct MeasureHeating {
  FieldView electrons;
  HeatingRules rules;
  MediumView medium;
  double usual_temperature;
  Heating* result;

  TUMULT_INLINE void operator()(const Loop<no_ghost>::Range& cells, int b) const {
    Heating sum{};
    inner(cells, [&](auto at) {
      const std::int64_t n = medium.index(b, at.ijk);
      if (medium.absorbed[n] == 0) return;
      const double quanta = static_cast<double>(medium.absorbed[n]), before = medium.temperature[n],
                   after = electrons(b)(at, Electrons::temperature);
      sum.absorbed += medium.absorbed[n];
      sum.change += static_cast<Tally>(quanta * min(abs(after - before) / max(after, before), 1.0));
      sum.temperature += static_cast<Tally>(quanta * (portable::log(before) / Heating::log_scale));
      if (medium.depth[n] == 0 || !(after > before)) return;
      const double root = portable::cbrt(from_bits(medium.depth[n])),
                   allowed = max(root * root - 1, rules.rise) * max(before, usual_temperature);
      sum.opaque_rise = max(sum.opaque_rise, ordered_key((after - before) / allowed));
    });
    tally(Sum<Tally>(), &result->absorbed, sum.absorbed);
    tally(Sum<Tally>(), &result->change, sum.change);
    tally(Sum<Tally>(), &result->temperature, sum.temperature);
    tally(Max<Tally>(), &result->opaque_rise, sum.opaque_rise);
  }
};

struct DeriveLight {
  MediumView medium;
  DeviceSpan<const BlockInfo> info;
  double quantum;
  LaserField which;
  FieldView result;

  TUMULT_INLINE void operator()(int b, const Int3& cell) const {
    const std::int64_t n = medium.index(b, cell);
    const Geometry& block = info[b].geometry;
    const double scale = quantum / block.volume(cell);
    double value = from_bits(medium.depth[n]);
    if (which == LaserField::deposition) value = scale * static_cast<double>(medium.absorbed[n]);
    if (which == LaserField::energy_density)
      value = scale * static_cast<double>(medium.light[n]) *
              (MediumView::light_scale * block.width.x / cgs::light_speed);
    result(b)(cell) = static_cast<Real>(value);
  }
};

}  // namespace

void heat_electrons(const Mesh& mesh, const Fluid& fluid, const MediumRules& rules,
                    const MediumView& medium, double quantum) {
  const HeatElectrons kernel{{mesh, fluid}, rules, medium, mesh.info().device(), quantum};
  for (const Partition& blocks : mesh.partitions())
    for_strips("laser heating", mesh.space(blocks.all), kernel);
}

void measure_heating(const Mesh& mesh, const Fluid& fluid, const HeatingRules& rules,
                     const MediumView& medium, double usual_temperature, Array<Heating>& result) {
  result.assign(std::vector<Heating>(1));
  const MeasureHeating kernel{mesh.view(fluid.electrons.state), rules, medium, usual_temperature,
                              result.data()};
  for (const Partition& blocks : mesh.partitions())
    Loop<no_ghost>::outer("laser step", mesh.space(blocks.all), kernel);
}

void derive_light(const Mesh& mesh, const MediumView& medium, double quantum, LaserField which,
                  Field field) {
  par_for("derive light", mesh.blocks(), mesh.shape().interior(),
          DeriveLight{medium, mesh.info().device(), quantum, which, mesh.view(field)});
}

}  // namespace tumult
