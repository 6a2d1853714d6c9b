#include "mesh/ranks/launcher.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

namespace tumult::launcher {
namespace {

bool is_set(const char* variable) { return std::getenv(variable) != nullptr; }

int number_in(const char* variable) {
  return static_cast<int>(std::strtol(std::getenv(variable), nullptr, 10));
}

// The number at the start of the first of these variables that is set. Slurm's come last, because
// mpiexec starts its own daemons through srun and its ranks inherit their variables. They do not
// count in the shell of `srun --pty`, where only one task runs.
int first_number(std::initializer_list<const char*> of_mpiexec, const char* of_slurm,
                 int otherwise) {
  for (const char* variable : of_mpiexec) {
    if (is_set(variable)) return number_in(variable);
  }
  return is_set(of_slurm) && !is_set("SLURM_PTY_PORT") ? number_in(of_slurm) : otherwise;
}

}  // namespace

bool offers_mpi() {
  return std::ranges::any_of(
      std::array{"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK", "PALS_RANKID"}, is_set);
}

int tasks() {
  return first_number({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}, "SLURM_STEP_NUM_TASKS", 1);
}

// Slurm lists every node, as in "4(x2),3". The first node stands for all.
int tasks_on_node() {
  return first_number({"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS", "PALS_LOCAL_SIZE"},
                      "SLURM_STEP_TASKS_PER_NODE", 1);
}

int task_on_node() {
  return first_number({"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "PALS_LOCAL_RANKID"},
                      "SLURM_LOCALID", 0);
}

}  // namespace tumult::launcher
