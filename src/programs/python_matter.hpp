// The part of tumult._core that needs no mesh: equations of state, mixed cells, opacities, tables.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <vector>

namespace tumult {

using NumpyArray = nanobind::ndarray<nanobind::numpy, double>;

NumpyArray to_numpy(std::vector<double> values, const std::vector<std::size_t>& shape);

void bind_matter(nanobind::module_& module);

}  // namespace tumult
