#include "package/criteria.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "mesh/indicators.hpp"

namespace tumult {
namespace {

struct CriterionKeys {
  std::string method, field, comparator;
  double refine_tol, derefine_tol;
  std::optional<int> max_level;
  int vector_i;
};

const Schema<CriterionKeys> schema{
    "parthenon/refinementN",
    OnResume::may_change,
    {{"method",
      &CriterionKeys::method,
      {.choices = {"derivative_order_1", "derivative_order_2", "magnitude"},
       .help = "What is measured on each block."}},
     {"field",
      &CriterionKeys::field,
      {.help = "The field that is measured, such as `c.c.bulk.rho` or `c.c.mat.rho_1`."}},
     {"vector_i",
      &CriterionKeys::vector_i,
      {.preset = "0", .range = at_least(0), .help = "The component of `field`."}},
     {"comparator",
      &CriterionKeys::comparator,
      {.preset = "greater_than",
       .choices = {"greater_than", "less_than"},
       .help = "With `magnitude`: refine where the field is large, or where it is small."}},
     {"refine_tol",
      &CriterionKeys::refine_tol,
      {.preset = "0.5", .help = "Refine a block whose measure is beyond this."}},
     {"derefine_tol",
      &CriterionKeys::derefine_tol,
      {.preset = "0.05",
       .help = "Let a block coarsen whose measure falls short of this, and of what would [refine "
               "it again](mesh.md#refinement)."}},
     {"max_level",
      &CriterionKeys::max_level,
      {.range = at_least(0),
       .help = "The finest level that this criterion asks for; the root is 0."}}}};

struct Criterion {
  Gauge gauge;
  int max_level;
  double refine_above, coarsen_below;
  double* scale;  // of a derivative's field: its largest size, when that was first above zero
};

// A coarser block measures a smooth field's derivative as twice or four times as large, and looks
// further. It must not want to be refined again at once.
constexpr double first_order_gap = 2.5, second_order_gap = 5;

void set_guard(const Mesh& mesh, Criterion& criterion) {
  if (criterion.scale == nullptr) return;
  Gauge& gauge = criterion.gauge;
  if (*criterion.scale == 0) {
    const std::vector<double> sizes =
        indicate(mesh, {{Indicator::size, gauge.variable, gauge.component}}).front();
    *criterion.scale = ranks::largest(sizes.empty() ? 0 : std::ranges::max(sizes));
  }
  gauge.negligible = 1e-20 * *criterion.scale;
}

class Criteria : public Package {
 public:
  explicit Criteria(std::vector<Criterion> criteria)
      : Package(passive(Phase::observers)), criteria_(std::move(criteria)) {}

  void vote(Mesh& mesh, std::vector<Vote>& votes) override {
    mesh.fill_ghosts();
    for (Criterion& criterion : criteria_) {
      mesh.activate(criterion.gauge.variable.field);
      set_guard(mesh, criterion);
      const std::vector<double> measures = indicate(mesh, {criterion.gauge}).front();
      for (int b = 0; b < mesh.blocks(); ++b) {
        const bool finer = measures[b] > criterion.refine_above;
        if (!finer && measures[b] < criterion.coarsen_below) continue;
        votes[b] =
            std::max(votes[b], finer && mesh.location(b).level < criterion.max_level ? Vote::refine
                                                                                     : Vote::keep);
      }
    }
  }

 private:
  std::vector<Criterion> criteria_;
};

Variable find_variable(Reader& reader, const std::string& block, const CriterionKeys& keys,
                       const Fields& fields) {
  std::vector<std::string> names;
  for (const Variable& variable : fields.variables()) {
    if (!fields[variable.field].has_cell_ghosts()) continue;
    if (names.emplace_back(fields.name(variable)) != dotted_name(keys.field)) continue;
    if (keys.vector_i >= fields.components(variable))
      reader.error(block, "vector_i",
                   fmt::format("must be below {}, the components of the field",
                               fields.components(variable)));
    return variable;
  }
  if (reader.has_key(block, "field")) {
    reader.error(block, "field",
                 fmt::format("there is no field {}; the nearest is {}", in_quotes(keys.field),
                             nearest_word(dotted_name(keys.field), names)));
  }
  return {};
}

Criterion read_criterion(Reader& reader, const std::string& block, Registry& registry) {
  const CriterionKeys keys = reader.read(schema, block);
  const bool small = keys.comparator == "less_than";
  if (small && keys.method != "magnitude")
    reader.error(block, "comparator", "applies only to method = magnitude");
  Indicator indicator = small ? Indicator::negated_smallest : Indicator::largest;
  if (keys.method == "derivative_order_1") indicator = Indicator::first_derivative;
  if (keys.method == "derivative_order_2") indicator = Indicator::second_derivative;
  const double sign = small ? -1 : 1;
  const Variable variable = find_variable(reader, block, keys, registry.fields);
  const int phase = variable.phases > 1 ? keys.vector_i : 0;
  Criterion criterion{{indicator, {variable.field, variable.id + phase}, keys.vector_i - phase},
                      keys.max_level.value_or(INT32_MAX),
                      sign * keys.refine_tol,
                      sign * keys.derefine_tol,
                      nullptr};
  if (keys.method == "magnitude") return criterion;
  const double gap = indicator == Indicator::first_derivative ? first_order_gap : second_order_gap;
  criterion.coarsen_below = min(keys.derefine_tol, keys.refine_tol / gap);
  criterion.scale =
      &registry
           .ledger[fmt::format("refinement/scale/{}_{}", dotted_name(keys.field), keys.vector_i)];
  return criterion;
}

}  // namespace

void register_criteria(Reader& reader, Registry& registry) {
  std::vector<Criterion> criteria;
  for (const std::string& block : reader.blocks_starting_with("parthenon/refinement")) {
    if (registry.mesh_spec.refinement == Refinement::adaptive) {
      criteria.push_back(read_criterion(reader, block, registry));
    } else {
      reader.warning(block, "", "has no effect without parthenon/mesh/refinement = adaptive");
      reader.skip(block);
    }
  }
  if (!criteria.empty())
    registry.packages.push_back(std::make_unique<Criteria>(std::move(criteria)));
}

}  // namespace tumult
