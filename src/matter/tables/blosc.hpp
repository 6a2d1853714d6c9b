// Blosc, with which PyTables compresses every file of opacplot2. HDF5 does not come with it.
#pragma once

namespace tumult {

// Lets HDF5 read chunks in Blosc's default codec, unless it has a filter for them already.
void register_blosc_decoder();

}  // namespace tumult
