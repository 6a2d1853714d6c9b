// A run's input, gathered and checked, before anything is allocated or written.
#pragma once

#include "driver/clock.hpp"
#include "driver/run.hpp"
#include "io/checkpoint.hpp"
#include "io/output_spec.hpp"

namespace tumult {

struct Plan {
  std::optional<Checkpoint> checkpoint;
  bool takes_back = false;  // the checkpoint is that of a run in earlier/N, which is to return
  bool extends = false;     // the checkpoint is that of a run that had reached its end time
  Identity identity;
  Deck given, resolved;
  std::unique_ptr<Registry> registry;  // packages point into it; its ledger is the checkpoint's
  std::string problem_id;
  TimeParams time;
  std::vector<OutputSpec> outputs;
  bool verbose;
};

// Throws an InputError unless the ranks were all asked to do the same.
void require_same_options(const RunOptions& options);

// What the options give, which must be the same on every rank.
Deck read_deck(const RunOptions& options, Findings& findings);

// Prints the deck's warnings, and throws an InputError with all its errors.
Plan make_plan(const RunOptions& options, const Deck& deck, Findings& findings);

}  // namespace tumult
