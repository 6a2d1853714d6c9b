// The Thomas-Fermi model of ionisation.
#pragma once

#include "matter/tables/table.hpp"

namespace tumult {

// More's fit, as the sheet `ionisation` of a table. Interpolation is within 0.5% of the fit.
Sheet thomas_fermi(double atomic_mass, double atomic_number);

}  // namespace tumult
