#include "solvers/solver_keys.hpp"

#include "deck/reader.hpp"

namespace tumult {
namespace {

struct SolverKeys {
  int max_iterations;
  double tolerance;
  std::optional<double> absolute, relative;
  bool is_relative, precondition, print;
  std::string preconditioner, smoother;
  std::optional<std::string> presmoother, postsmoother;
  std::optional<int> max_coarsenings;
};

const std::vector<std::string> smoothers{"none", "SRJ1", "SRJ2", "SRJ3"};

const Schema<SolverKeys> schema{
    "diffusion/linear_solver_params",
    OnResume::may_change,
    {{"max_iterations",
      &SolverKeys::max_iterations,
      {.preset = "1000",
       .range = at_least(1),
       .help = "Iterations of BiCGSTAB. A solve that needs more is counted, and fails only beyond "
               "200 or this, whichever is more."}},
     {"residual_tolerance",
      &SolverKeys::tolerance,
      {.preset = "1e-12",
       .range = at_least(0),
       .help = "The absolute tolerance, or with `relative_residual` the relative one."}},
     {"relative_residual",
      &SolverKeys::is_relative,
      {.preset = "false", .help = "Make `residual_tolerance` relative."}},
     {"absolute_residual_tolerance",
      &SolverKeys::absolute,
      {.range = at_least(0),
       .help = "The norm of the residual that is enough, over that of the cells' energies."}},
     {"relative_residual_tolerance",
      &SolverKeys::relative,
      {.range = {0, 1},
       .help = "The norm of the residual that is enough, over its first in the step."}},
     {"precondition",
      &SolverKeys::precondition,
      {.preset = "true", .help = "Use the `preconditioner`."}},
     {"preconditioner",
      &SolverKeys::preconditioner,
      {.preset = "Multigrid",
       .choices = {"None", "Diagonal", "Multigrid"},
       .help = "What BiCGSTAB applies twice in each iteration."}},
     {"smoother",
      &SolverKeys::smoother,
      {.preset = "SRJ2",
       .choices = smoothers,
       .help = "So many sweeps of Jacobi's method, with Chebyshev's weights, on each level."}},
     {"presmoother",
      &SolverKeys::presmoother,
      {.choices = smoothers, .help = "The smoother on the way down; by default, `smoother`."}},
     {"postsmoother",
      &SolverKeys::postsmoother,
      {.choices = smoothers, .help = "The smoother on the way up; by default, `smoother`."}},
     {"max_coarsenings",
      &SolverKeys::max_coarsenings,
      {.range = at_least(0), .help = "The most levels below the mesh itself."}},
     {"print_per_step",
      &SolverKeys::print,
      {.preset = "false", .help = "Print each iteration's residual."}}}};

int sweeps_of(const std::string& smoother) {
  return smoother.starts_with("SRJ") ? smoother.back() - '0' : 0;
}

}  // namespace

SolverParams read_solver_params(Reader& reader, const std::string& block) {
  const SolverKeys keys = reader.read(schema, block);
  reader.ignore(block, {"volume_weight"}, "the equations are always weighted by volume");
  reader.ignore(block, {"block_interior_prolongation", "prolongation"},
                "prolongation is always constant");
  const SolverParams params{keys.max_iterations,
                            keys.absolute.value_or(keys.is_relative ? 0 : keys.tolerance),
                            keys.relative.value_or(keys.is_relative ? keys.tolerance : 0),
                            !keys.precondition || keys.preconditioner == "None" ? SolverParams::none
                            : keys.preconditioner == "Diagonal" ? SolverParams::diagonal
                                                                : SolverParams::multigrid,
                            sweeps_of(keys.presmoother.value_or(keys.smoother)),
                            sweeps_of(keys.postsmoother.value_or(keys.smoother)),
                            keys.max_coarsenings.value_or(1000),
                            keys.print};
  if (params.sweeps_before + params.sweeps_after == 0 && !reader.has_errors_in(block))
    reader.error(block, "smoother", "multigrid needs a smoother on the way down or up");
  return params;
}

}  // namespace tumult
