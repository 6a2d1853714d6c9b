// Lets a signal end work that would go on for long: a step of many substeps or iterations, or the
// set-up. Work that ends within a second of the signal is finished.
#pragma once

#include <exception>

namespace tumult::interrupt {

class Interrupted : public std::exception {
 public:
  const char* what() const noexcept override { return "interrupted"; }
};

// A signal handler may call this. With 0, it forgets the signal, for a new run.
void note(int signal);

// The signal that this rank has caught, or 0.
int signal();

// Whether this rank caught one over a second ago.
bool is_overdue();

// Throws Interrupted on every rank if it is overdue on any. All ranks call it.
void heed_now();

// The same for loops that may run for long. The ranks confer only about ten times a second.
void heed();

}  // namespace tumult::interrupt
