// The general scheme: any materials, closure, method and geometry. It reads each cell's stored
// closure, so its stage calls no equation of state.
#pragma once

#include "physics/hydro/edges.hpp"
#include "physics/hydro/kernels.hpp"
#include "physics/hydro/riemann_variants.hpp"

namespace tumult {

struct Method {
  Recon recon = Recon::plm, fraction_recon = Recon::plm;
  Riemann riemann = Riemann::hllc;
  bool low_mach = false;
  Real thinc_steepness = 0;  // 0 is off

  int reach() const { return max(reach_of(recon), reach_of(fraction_recon)); }
};

// The fields of track_pte_statistics.
struct Statistics {
  enum Component { iterations, fallbacks, solves, most_iterations };

  Field field;
  int components = 0;  // of the field; 0 if there is none
};

struct GeneralArguments : StageArguments {
  Method method;
  Pack pack;
  ClosedFields closed;
  Closure closure;
  DeviceSpan<const Rider> riders;
  int rider_count;
  Gravity hydrostatic;
  double low_wall, high_wall;  // along its axis, the mirrors beyond which it points the other way

  DeviceSpan<const Eos> eos;
  IdSet ideal_ids;
  PteParams pte;
  Statistics statistics;

  TUMULT_INLINE BlockView view(Field field, Part part, int b, int id = 0) const {
    return pack.view(field, part)(b, id);
  }
};

// Defined for a reach of 2 and of 3, in a file each.
template <int reach>
void advance_general(const GeneralArguments& arguments, const IndexSpace& blocks);
template <int reach>
void solve_general_faces(const GeneralArguments& arguments, const FaceTarget& target,
                         const Mesh& mesh);

// Closes the stage's output, starting from its input's closure.
void close_cells(const GeneralArguments& arguments, const IndexSpace& blocks,
                 const ClosureCall& call, bool ideal);

// Of that, only the handing over of traces.
void drop_traces(const GeneralArguments& arguments, const IndexSpace& blocks,
                 const ClosureCall& call);

// As survey, from the stored closure.
void survey_general(const GeneralArguments& arguments, const IndexSpace& blocks, bool mark);

}  // namespace tumult
