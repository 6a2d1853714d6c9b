#include "physics/setup/profile.hpp"

#include <memory>

#include "base/errors.hpp"
#include "package/columns.hpp"

namespace tumult {
namespace {

struct ProfileKeys {
  std::optional<std::string> profile;
  std::string along;
  std::vector<double> origin;
};

const Schema<ProfileKeys> schema{
    "regionN",
    OnResume::fixed,
    {{"profile",
      &ProfileKeys::profile,
      {.help = "A file of columns: the coordinate, then state keys by their names, and `velocity` "
               "along the coordinate."}},
     {"profile_along",
      &ProfileKeys::along,
      {.preset = "x",
       .choices = {"x", "y", "z", "radius", "axial_radius"},
       .help = "The profile's coordinate; the last is the distance from a line along z."}},
     {"profile_origin",
      &ProfileKeys::origin,
      {.preset = "0, 0, 0", .unit = "cm", .help = "Where that coordinate is 0."}}}};

struct Profile {
  Columns columns;
  Position origin, axes;  // 1 for each that the coordinate depends on
  bool radial;

  std::vector<double> call(const std::string& method, std::span<const Position> points,
                           int components) const {
    const bool velocity = method == "c_c_bulk_velocity";
    const int column = columns.find(velocity ? "velocity" : method);
    std::vector<double> values;
    for (const Position& point : points) {
      const Position offset = axes * (point - origin);
      const double s = radial ? std::sqrt(dot(offset, offset)) : dot(axes, offset),
                   value = columns.at(column, s);
      const Position direction = !radial ? axes : s > 0 ? (1 / s) * offset : Position{};
      for (int c = 0; c < components; ++c)
        values.push_back(velocity ? value * direction[c] : value);
    }
    return values;
  }
};

}  // namespace

std::optional<UserClass> read_profile(Reader& reader, const std::string& block, bool needed) try {
  const ProfileKeys keys = reader.read(schema, block);
  if (!keys.profile)
    reader.ignore(block, {"profile_along", "profile_origin"}, "there is no profile");
  if (!keys.profile || !needed) return std::nullopt;
  if (keys.origin.size() != 3) throw InputError("profile_origin needs 3 components");
  const bool radial = keys.along.ends_with("radius");
  const auto uses = [&](const char* axis) {
    return keys.along == axis || (radial && (*axis != 'z' || keys.along == "radius")) ? 1.0 : 0.0;
  };
  const auto profile =
      std::make_shared<const Profile>(Profile{read_columns(*keys.profile),
                                              {keys.origin[0], keys.origin[1], keys.origin[2]},
                                              {uses("x"), uses("y"), uses("z")},
                                              radial});
  const std::vector<std::string>& names = profile->columns.names;
  if (names.empty())
    throw InputError(*keys.profile + ": a line before the numbers must name each column");
  for (std::size_t n = 1; n < names.size(); ++n) {
    if (names[n] != "velocity" && names[n] != "c_c_bulk_electron_temperature" &&
        !names[n].starts_with("c_m_") && !names[n].starts_with("c_c_mat_"))
      throw InputError(*keys.profile + ": the column " + in_quotes(names[n]) +
                       " is neither velocity nor a state key such as c_m_rho");
  }
  return UserClass{
      [profile](const std::string& method) {
        return profile->columns.find(method == "c_c_bulk_velocity" ? "velocity" : method) > 0;
      },
      [profile](const std::string& method, std::span<const Position> points, int components) {
        return profile->call(method, points, components);
      }};
} catch (const InputError& error) {
  reader.error(block, "profile", error.what());
  return std::nullopt;
}

}  // namespace tumult
