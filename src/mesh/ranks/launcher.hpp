// What the program that started this process, such as mpiexec or srun, says in the environment.
#pragma once

namespace tumult::launcher {

// Whether it has prepared the processes for MPI.
bool offers_mpi();

// How many processes it started side by side; 1 without a launcher.
int tasks();

// The same on this node, and this one's place among them.
int tasks_on_node();
int task_on_node();

}  // namespace tumult::launcher
