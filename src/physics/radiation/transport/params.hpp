// What a deck says about radiation transport.
#pragma once

#include "physics/radiation/coupling/params.hpp"
#include "physics/radiation/transport/directions.hpp"

namespace tumult {

// What enters through a wall.
enum class Incoming : int {
  reflected,
  copied,  // what the cell beside it has in that direction
  driven,
};

struct TransportParams {
  RadiationParams coupling;  // for the matter, drives, sources and the accelerator
  DirectionSet set;
  std::array<Incoming, 6> walls;
  bool open_walls;   // a driven wall lets in all that arrives, however opaque the cell
  Columns spectrum;  // of the drive in time, if it has any columns
  std::array<bool, 6> by_spectrum;
  std::array<bool, 6> surrounded;  // the wall is opened once its temperature is known

  bool implicit, verbose;
  double cfl, step_ratio;
  int stages;        // explicit
  double tolerance;  // implicit
  int least_iterations, most_iterations;

  int count() const { return static_cast<int>(set.directions.size()); }
};

// Nothing if the package is off.
std::optional<TransportParams> read_transport(Reader& reader, Registry& registry);

}  // namespace tumult
