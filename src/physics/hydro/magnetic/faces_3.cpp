#include "physics/hydro/magnetic/faces.hpp"

namespace tumult {

template void solve_magnetic_faces<3>(const MagneticArguments&, const IndexSpace&);

}  // namespace tumult
