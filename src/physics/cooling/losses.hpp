// The kernels of cooling.
#pragma once

#include "physics/common/fluid.hpp"
#include "physics/cooling/parcel.hpp"

namespace tumult {

struct CoolingRules {
  CoolingCurve curve;  // on the device
  IdSet ids;           // that cool and are heated
  double atoms;        // of hydrogen in a gram
  double heating;      // for each atom
};

// The components of the field in which a step leaves its energies for each volume.
struct CoolingRecord {
  enum Component { radiated, heating, components };
};

// Changes the energies of the current state. Returns the highest temperature of what cools, on any
// rank.
double cool(const Mesh& mesh, const Fluid& fluid, const CoolingRules& rules, double dt,
            Field record);

// n^2 Lambda, ghosts included.
void derive_cooling_rate(const Mesh& mesh, const Fluid& fluid, const CoolingRules& rules,
                         Field field);

}  // namespace tumult
