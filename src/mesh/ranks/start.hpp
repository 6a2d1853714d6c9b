// What mpi.cpp and serial.cpp share: how a rank finds its part of the node.
#pragma once

namespace tumult::ranks {

// Starts the back end on this rank's part of the node.
// - `place` and `members` count the ranks of this run on the node, which may have other runs too.
// - `cpus` is the sum, over the CPUs that this rank may use, of one over the members that may.
void start_back_end(int place, int members, double cpus);

// The processes that share the node's main memory.
int sharing_node(int members);

}  // namespace tumult::ranks
