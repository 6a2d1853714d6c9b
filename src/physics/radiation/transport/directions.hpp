// Sets of directions that stand for the whole sphere.
#pragma once

#include <vector>

#include "base/vec3.hpp"

namespace tumult {

struct Direction {
  Position n;     // along the mesh's axes
  double weight;  // they sum to 1
  // In curved coordinates a ray turns outwards as it goes: from the direction before this one, and
  // to the next. These are the rates, which differ by n.x.
  double turn_in = 0, turn_out = 0;
  Int3 mirrors{};  // its image in a wall normal to each axis, if the set is not turned
};

struct DirectionSet {
  std::vector<Direction> directions;
  int chain = 1;  // so many in a row turn into each other
};

struct DirectionSpec {
  int level, radial_power;
  bool geodesic;          // or else by latitude and longitude
  bool averaged;          // each is the mean over its solid angle; or else that, made a unit vector
  double tilt, rotation;  // of a geodesic set: about y, and then about z
};

DirectionSet make_directions(const DirectionSpec& spec);

}  // namespace tumult
