// A region's state from a file that gives it along one coordinate.
#pragma once

#include <memory>
#include <optional>

#include "deck/reader.hpp"
#include "mesh/mesh_spec.hpp"
#include "package/column_file.hpp"
#include "package/user_class.hpp"

namespace tumult {

struct Profile {
  std::shared_ptr<const ColumnFile> file;
  Position origin, axes;  // 1 for each that the coordinate depends on
  bool radial;

  // The column that gives this key of a region, or -1.
  int column_of(const std::string& key) const;
  // As from a class's method of that name.
  std::vector<double> values(const std::string& key, std::span<const Position> points,
                             int components) const;
};

// Reads each file once, however many regions name it.
class ProfileReader {
 public:
  // `keys` are those of a region that a column may be named after.
  ProfileReader(const MeshSpec& mesh, std::vector<std::string> keys);

  // Nothing if the block has no profile.
  std::optional<Profile> read(Reader& reader, const std::string& block, bool needed);

 private:
  std::shared_ptr<const ColumnFile> load(const std::string& path);

  const MeshSpec& mesh_;
  std::vector<std::string> names_;
  std::map<std::string, std::shared_ptr<const ColumnFile>> files_;
  std::map<std::string, std::string> faults_;  // of the files that could not be read
};

}  // namespace tumult
