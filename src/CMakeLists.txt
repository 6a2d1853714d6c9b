find_package(fmt REQUIRED)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(ZLIB REQUIRED)
find_package(CLI11 REQUIRED)
tumult_require(fmt ${fmt_VERSION} 9)
if(HDF5_VERSION MATCHES "^1\\.1[12]\\.")  # H5Pset_file_locking came to the two series apart
  tumult_require(HDF5 ${HDF5_VERSION} 1.12.1)
endif()
tumult_require(HDF5 "${HDF5_VERSION}" 1.10.7)
tumult_require(zlib ${ZLIB_VERSION_STRING} 1.2.9)
tumult_require(CLI11 ${CLI11_VERSION} 2)

add_library(tumult_matter STATIC
  base/exact_sum.cpp base/file.cpp base/hdf5.cpp base/text.cpp
  exec/backend/${TUMULT_BACKEND}.cpp exec/allowance.cpp exec/host.cpp exec/index_space.cpp exec/memory.cpp
  exec/profile.cpp exec/threads.cpp
  deck/deck.cpp deck/values.cpp matter/group_means.cpp matter/solids.cpp
  matter/tables/audit.cpp matter/tables/gaps.cpp matter/tables/ionmix.cpp
  matter/tables/means.cpp matter/tables/models.cpp matter/tables/multi.cpp matter/tables/native.cpp
  matter/tables/opacplot.cpp matter/tables/parts.cpp matter/tables/sesame.cpp matter/tables/sp5.cpp
  matter/tables/swift.cpp matter/tables/table.cpp matter/tables/text.cpp
  matter/tables/tops.cpp matter/thomas_fermi.cpp
  matter/wide_range/average_atom.cpp matter/wide_range/dome.cpp matter/wide_range/electrons.cpp
  matter/wide_range/fermi_gas.cpp matter/wide_range/log_grid.cpp matter/wide_range/opacity_table.cpp
  matter/wide_range/qeos.cpp matter/wide_range/qeos_table.cpp matter/wide_range/thomas_fermi_atom.cpp
)
tumult_cold(tumult_matter
  deck/pattern.cpp deck/reader.cpp deck/schema.cpp matter/eos_keys.cpp matter/library.cpp matter/opacity_keys.cpp
  matter/strength/constants.cpp matter/strength/keys.cpp
  matter/wide_range/cold_absorption.cpp matter/wide_range/formula.cpp matter/wide_range/made_tables.cpp
  matter/wide_range/qeos_keys.cpp
)
# Cached tables are filed under a digest of the code that makes them.
file(GLOB makers matter/wide_range/* base/constants.hpp base/elementary.hpp matter/root.hpp
     matter/group_means.cpp matter/tables/formats.hpp matter/tables/table.cpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${makers})
set(digest "")
foreach(maker ${makers})
  file(READ ${maker} text)
  string(MD5 digest "${digest}${text}")
endforeach()
set_source_files_properties(matter/wide_range/made_tables.cpp PROPERTIES
                            COMPILE_DEFINITIONS TUMULT_TABLE_MAKER="${digest}")
tumult_precompile(tumult_matter deck/reader.hpp exec/memory.hpp)
if(TUMULT_BACKEND STREQUAL "kokkos")
  tumult_kernels(tumult_matter exec/backend/kokkos.cpp)
elseif(TUMULT_BACKEND STREQUAL "cuda")
  tumult_kernels(tumult_matter exec/backend/cuda_copy.cpp)
endif()
target_link_libraries(tumult_matter PUBLIC tumult_options fmt::fmt PRIVATE HDF5::HDF5 ZLIB::ZLIB)

# An object library, because a schema enters the catalogue even if nothing names its file.
add_library(tumult OBJECT
  mesh/fields.cpp mesh/mesh.cpp mesh/ranks/ranks.cpp mesh/storage/pool.cpp
  mesh/topology/distribution.cpp mesh/topology/leaves.cpp mesh/topology/neighbourhood.cpp
  mesh/topology/succession.cpp mesh/topology/tree.cpp
  mesh/exchange/channel.cpp mesh/exchange/ghost_plan.cpp mesh/exchange/ghosts.cpp mesh/exchange/links.cpp
  mesh/exchange/moves.cpp mesh/exchange/transfer.cpp mesh/remesh/decide.cpp mesh/remesh/remesh.cpp
  solvers/chain.cpp solvers/graph_plan.cpp solvers/multigrid.cpp
  package/criteria.cpp
  package/columns.cpp physics/common/fluid.cpp physics/radiation/coupling/step.cpp
  physics/radiation/coupling/totals.cpp physics/common/state.cpp physics/hydro/hydro.cpp physics/hydro/scheme.cpp
  physics/inflow/inflow.cpp physics/materials/materials.cpp physics/materials/refinement.cpp physics/setup/cut_cells.cpp
  physics/setup/error_file.cpp physics/setup/generators.cpp physics/setup/linear_modes.cpp
  physics/setup/masks.cpp physics/setup/plasma_problems.cpp physics/setup/problem.cpp
  physics/setup/profile.cpp physics/setup/radiation_problems.cpp physics/setup/region_state.cpp
  physics/setup/regions.cpp physics/setup/region_tree.cpp physics/setup/ripples.cpp
  physics/setup/initial_field.cpp physics/setup/mhd_problems.cpp physics/setup/region_field.cpp
  physics/setup/closed_surface.cpp physics/setup/stl.cpp
  physics/self_gravity/green.cpp physics/setup/region_specifics.cpp
  package/column_file.cpp package/column_line.cpp
  physics/setup/setup.cpp physics/tracers/seeds.cpp physics/tracers/tracers.cpp
  physics/radiation/transport/step.cpp
  io/block_file.cpp io/checkpoint.cpp io/layout.cpp io/checksum_header.cpp io/snapshot.cpp io/swarms.cpp
  driver/meter.cpp driver/simulation.cpp driver/stepper.cpp
)
tumult_kernels(tumult
  exec/bandwidth.cpp exec/mirrored.cpp mesh/readback.cpp mesh/exchange/particles.cpp
  mesh/block_data.cpp mesh/remesh/indicators.cpp mesh/exchange/move_list.cpp mesh/exchange/prolongation.cpp mesh/remesh/sparse.cpp
  mesh/storage/storage.cpp mesh/update.cpp
  solvers/block_levels.cpp solvers/direct.cpp solvers/graph_levels.cpp solvers/grid.cpp solvers/sides.cpp
  solvers/solver.cpp solvers/sums.cpp
  physics/hydro/stage/mixed_2.cpp physics/hydro/stage/mixed_3.cpp physics/hydro/stage/pair_2.cpp
  physics/hydro/stage/pair_3.cpp physics/hydro/stage/pure_2.cpp physics/hydro/stage/pure_3.cpp
  physics/hydro/stage/sides_2.cpp physics/hydro/stage/sides_3.cpp
  physics/hydro/closure/direct.cpp physics/hydro/closure/iterative.cpp
  physics/hydro/stage/relaxed_2.cpp physics/hydro/stage/solid_2.cpp physics/hydro/stage/solid_3.cpp
  physics/hydro/stage/relaxed_sides_2.cpp physics/hydro/stage/relaxed_sides_3.cpp
  physics/hydro/closure/relax.cpp physics/hydro/closure/yield.cpp physics/materials/solid_fields.cpp
  physics/hydro/closure/swirl.cpp physics/hydro/closure/validity.cpp
  physics/hydro/magnetic/faces_2.cpp physics/hydro/magnetic/faces_3.cpp physics/hydro/magnetic/edges.cpp
  physics/hydro/magnetic/update.cpp physics/hydro/magnetic/low_beta.cpp physics/common/magnetic.cpp
  physics/hydro/magnetic/carbuncle.cpp
  physics/mhd/biermann.cpp physics/mhd/derived.cpp physics/mhd/prolongation.cpp physics/mhd/remesh.cpp
  physics/mhd/resistivity.cpp physics/mhd/split.cpp physics/mhd/walls.cpp
  physics/self_gravity/forces.cpp physics/self_gravity/isolated.cpp physics/self_gravity/poisson.cpp
  physics/cooling/losses.cpp physics/materials/beyond_range.cpp
  physics/materials/derived.cpp physics/materials/opacities.cpp physics/materials/prolongation.cpp
  physics/radiation/coupling/coupling.cpp physics/radiation/coupling/faces.cpp physics/radiation/coupling/motion.cpp
  physics/radiation/coupling/depths.cpp physics/radiation/coupling/separate.cpp physics/radiation/coupling/state.cpp
  physics/radiation/transport/explicit.cpp physics/radiation/transport/implicit.cpp physics/radiation/transport/rays.cpp
  physics/radiation/transport/surfaces.cpp physics/radiation/transport/sweep.cpp
  physics/plasma/close.cpp physics/plasma/conduction.cpp physics/plasma/derived.cpp
  physics/plasma/exchange.cpp physics/plasma/viscosity.cpp
  physics/lasers/heating.cpp physics/lasers/medium.cpp physics/lasers/tracer.cpp
  physics/common/strain_rate.cpp physics/common/viscous_stress.cpp
  physics/fluids/capillary_stress.cpp physics/fluids/surface_tension.cpp physics/fluids/transport.cpp
  physics/drives/surface.cpp
  physics/common/mass_diffusion.cpp physics/plasma/ion_fluxes.cpp physics/level_set/distance.cpp
  physics/mix/fields.cpp physics/mix/fluxes.cpp physics/mix/update.cpp
  physics/common/uniform_ghosts.cpp physics/scalars/scalars.cpp
  physics/sleep/sleep.cpp physics/sources/sources.cpp physics/tracers/sampling.cpp
  physics/setup/user_boundary.cpp physics/boundaries/open.cpp physics/common/odd_cells.cpp
)
tumult_cold(tumult
  physics/radiation/transport/directions.cpp  # GCC 12.2's vectoriser fuses its cross products
  mesh/ranks/interrupt.cpp mesh/ranks/launcher.cpp mesh/mesh_spec.cpp
  solvers/solver_keys.cpp
  package/user_class.cpp
  physics/drives/drives.cpp physics/drives/params.cpp physics/drives/thin_layers.cpp
  physics/setup/shocked_state.cpp physics/setup/surface_masks.cpp
  physics/radiation/coupling/step_limit.cpp physics/radiation/coupling/step_outcome.cpp
  physics/radiation/coupling/params.cpp physics/radiation/diffusion/diffusion.cpp physics/radiation/diffusion/params.cpp
  physics/hydro/params.cpp physics/hydro/closure/trouble.cpp
  physics/hydro/counters.cpp physics/gravity/gravity.cpp physics/common/materials.cpp
  physics/common/solid_state.cpp physics/common/state_layout.cpp physics/materials/params.cpp
  physics/materials/phases.cpp physics/materials/ranges.cpp physics/common/describe.cpp
  physics/plasma/params.cpp physics/plasma/plasma.cpp physics/mhd/mhd.cpp physics/mhd/params.cpp
  physics/cooling/cooling.cpp physics/cooling/table.cpp
  physics/self_gravity/params.cpp physics/self_gravity/self_gravity.cpp
  physics/lasers/beam_keys.cpp physics/lasers/critical_surface.cpp physics/lasers/lasers.cpp
  physics/lasers/params.cpp physics/lasers/paths.cpp physics/lasers/pulse.cpp
  physics/fluids/fluids.cpp physics/fluids/params.cpp
  physics/level_set/level_set.cpp physics/mix/mix.cpp physics/mix/params.cpp physics/plasma/ion_diffusion.cpp
  physics/radiation/transport/params.cpp physics/radiation/transport/transport.cpp
  io/earlier_files.cpp io/folder_lock.cpp io/identity.cpp
  io/history.cpp io/output_spec.cpp io/outputs.cpp io/xdmf.cpp
  driver/clock.cpp driver/console.cpp driver/packages.cpp driver/plan.cpp driver/requests.cpp
  driver/folder.cpp driver/inputs.cpp driver/repairs.cpp driver/run.cpp
)
tumult_precompile(tumult deck/reader.hpp mesh/mesh.hpp)
if(NOT TUMULT_NVCC)
  tumult_precompile(tumult exec/loops.hpp)
endif()
target_link_libraries(tumult PUBLIC tumult_matter PRIVATE HDF5::HDF5 ${CMAKE_DL_LIBS})
set_source_files_properties(driver/run.cpp PROPERTIES COMPILE_DEFINITIONS TUMULT_VERSION="${PROJECT_VERSION}")

if(TUMULT_MPI)
  find_package(MPI REQUIRED COMPONENTS C)
  target_sources(tumult PRIVATE mesh/ranks/mpi.cpp)
  target_link_libraries(tumult PRIVATE MPI::MPI_C)
else()
  target_sources(tumult PRIVATE mesh/ranks/serial.cpp)
endif()

add_library(tumult_command STATIC)
tumult_cold(tumult_command programs/command_line.cpp)
target_link_libraries(tumult_command PRIVATE tumult_matter $<BUILD_INTERFACE:CLI11::CLI11>)

add_executable(tumult-solve programs/solve.cpp)
target_link_libraries(tumult-solve PRIVATE tumult tumult_command)
set_target_properties(tumult-solve PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS tumult-solve COMPONENT solver)

if(TUMULT_PYTHON)
  find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
  execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir COMMAND_ERROR_IS_FATAL ANY
                  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
  find_package(nanobind CONFIG REQUIRED)
  nanobind_add_module(_core NB_SUPPRESS_WARNINGS programs/python.cpp programs/python_matter.cpp)
  target_link_libraries(_core PRIVATE tumult)
  set_target_properties(_core PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS _core DESTINATION tumult COMPONENT python EXCLUDE_FROM_ALL)
endif()
