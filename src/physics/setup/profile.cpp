#include "physics/setup/profile.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/errors.hpp"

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
               "along the coordinate.",
       .is_file = true}},
     {"profile_along",
      &ProfileKeys::along,
      {.preset = "x",
       .choices = {"x", "y", "z", "radius", "axial_radius"},
       .help = "The profile's coordinate; the last is the distance from a line along z."}},
     {"profile_origin",
      &ProfileKeys::origin,
      {.preset = "0, 0, 0", .unit = "cm", .help = "Where that coordinate is 0."}}}};

// Whether the name of the first column says that it is some other coordinate than x.
bool is_other_than_x(const std::string& name, const MeshSpec& mesh) {
  return name == "y" || name == "z" ||
         ((name == "r" || name == "radius") && mesh.radial_power == 0 && mesh.shape.dimensions > 1);
}

}  // namespace

int Profile::column_of(const std::string& key) const {
  return file->columns.find(key == "c_c_bulk_velocity" ? "velocity" : key);
}

std::vector<double> Profile::values(const std::string& key, std::span<const Position> points,
                                    int components) const {
  const bool velocity = key == "c_c_bulk_velocity";
  const int column = column_of(key);
  std::vector<double> found;
  for (const Position& point : points) {
    const Position offset = axes * (point - origin);
    const double s = radial ? std::sqrt(dot(offset, offset)) : dot(axes, offset),
                 value = file->columns.at(column, s);
    const Position direction = !radial ? axes : s > 0 ? (1 / s) * offset : Position{};
    for (int c = 0; c < components; ++c) found.push_back(velocity ? value * direction[c] : value);
  }
  return found;
}

ProfileReader::ProfileReader(const MeshSpec& mesh, std::vector<std::string> keys)
    : mesh_(mesh), names_(std::move(keys)) {
  names_.emplace_back("velocity");
}

std::shared_ptr<const ColumnFile> ProfileReader::load(const std::string& path) {
  if (faults_.contains(path)) throw InputError(faults_[path]);
  try {
    if (!files_.contains(path))
      files_.emplace(path, std::make_shared<const ColumnFile>(read_named_columns(path, names_)));
  } catch (const InputError& error) {
    faults_[path] = error.what();
    throw;
  }
  return files_[path];
}

std::optional<Profile> ProfileReader::read(Reader& reader, const std::string& block,
                                           bool needed) try {
  const ProfileKeys keys = reader.read(schema, block);
  if (!keys.profile)
    reader.ignore(block, {"profile_along", "profile_origin"}, "there is no profile");
  if (!keys.profile || !needed) return std::nullopt;
  if (keys.origin.size() != 3) throw InputError("profile_origin needs 3 components");
  const bool radial = keys.along.ends_with("radius");
  const auto uses = [&](const char* axis) {
    return keys.along == axis || (radial && (*axis != 'z' || keys.along == "radius")) ? 1.0 : 0.0;
  };
  const std::shared_ptr<const ColumnFile> file = load(*keys.profile);
  const std::string& coordinate = file->columns.names[0];
  if (!reader.has_key(block, "profile_along") && is_other_than_x(coordinate, mesh_))
    reader.warning(
        block, "profile",
        file->about(file->names_line,
                    fmt::format("the column {} is taken as x; set profile_along", coordinate)));
  return Profile{file,
                 {keys.origin[0], keys.origin[1], keys.origin[2]},
                 {uses("x"), uses("y"), uses("z")},
                 radial};
} catch (const InputError& error) {
  reader.error(block, "profile", error.what());
  return std::nullopt;
}

}  // namespace tumult
