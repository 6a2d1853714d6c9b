// tumult-solve: the solver as a plain program, for machines without Python.
#include "programs/command_line.hpp"

int main(int argc, char** argv) { return tumult::run_command_line(argc, argv); }
