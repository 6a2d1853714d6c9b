#include "physics/radiation/coupling/params.hpp"

#include "deck/reader.hpp"

namespace tumult {
namespace {

struct SourceKeys {
  double x1min, x1max, x2min, x2max, x3min, x3max, power, start, end;
  std::optional<double> temperature;
};

const KeyRules low_edge{.preset = "-1e300", .unit = "cm", .help = "Edge of the source's box."},
    high_edge{.preset = "1e300", .unit = "cm", .help = "Edge of the source's box."};
const Schema<SourceKeys> source_schema{
    "radiation_sourceN",
    OnResume::may_change,
    {{"x1min", &SourceKeys::x1min, low_edge},
     {"x1max", &SourceKeys::x1max, high_edge},
     {"x2min", &SourceKeys::x2min, low_edge},
     {"x2max", &SourceKeys::x2max, high_edge},
     {"x3min", &SourceKeys::x3min, low_edge},
     {"x3max", &SourceKeys::x3max, high_edge},
     {"power",
      &SourceKeys::power,
      {.range = at_least(0), .unit = "erg/(cm^3 s)", .help = "Given to the radiation in the box."}},
     {"start_time",
      &SourceKeys::start,
      {.preset = "-1e300", .unit = "s", .help = "When it comes on."}},
     {"end_time", &SourceKeys::end, {.preset = "1e300", .unit = "s", .help = "When it goes off."}},
     {"temperature",
      &SourceKeys::temperature,
      {.range = positive,
       .unit = "K",
       .help = "Of its spectrum; required for several groups without `planck_shares`."}}}};

}  // namespace

bool read_force(Reader& reader, const std::string& block, std::optional<bool> given,
                bool possible) {
  if (given == true && !possible)
    reader.error(block, "radiation_force",
                 "the velocity is prescribed, or the matter feels nothing");
  return given.value_or(possible);
}

void read_sources(Reader& reader, bool needs_temperature, RadiationParams& params) {
  for (const auto& [number, name] : reader.numbered_blocks("radiation_source")) {
    const SourceKeys keys = reader.read(source_schema, name);
    if (needs_temperature && !keys.temperature)
      reader.error(name, "temperature", "is required with several groups");
    if (!needs_temperature) reader.ignore(name, {"temperature"}, "the groups' shares are fixed");
    if (!(keys.x1min < keys.x1max && keys.x2min < keys.x2max && keys.x3min < keys.x3max &&
          keys.start < keys.end))
      reader.error(name, "", "its box or its time is empty");
    params.sources.push_back({{keys.x1min, keys.x2min, keys.x3min},
                              {keys.x1max, keys.x2max, keys.x3max},
                              keys.power,
                              keys.start,
                              keys.end,
                              keys.temperature});
  }
}

}  // namespace tumult
