#include "sandbox.hpp"

#include <map>
#include <sstream>

#include "mesh/topology/tree.hpp"

namespace tumult::test {
namespace {

// Calls body(site, its place among the values of `box`) for one block.
template <class Body>
void for_each_site(const Mesh& mesh, const Variable& variable, int b, const Box& box, Domain domain,
                   const Body& body) {
  const FieldSpec& spec = mesh.fields()[variable.field];
  const Shape& shape = mesh.shape();
  const Location& location = mesh.location(b);
  const Layout order(box);
  for (int element = 0; element < element_count(spec.centring); ++element) {
    const Int3 stagger = shape.stagger(spec.centring, element);
    const Box points = domain == Domain::entire ? shape.entire(spec.centring, element)
                                                : shape.interior(spec.centring, element);
    for (int c = 0; c < spec.components; ++c) {
      Site site{variable, element, c, id_of(mesh, b), location.level, {}, stagger, {}};
      for_each_point(points, [&](const Int3& point) {
        site.index = location.index * shape.cells + point;
        for (int axis = 0; axis < shape.dimensions; ++axis) {
          site.position[axis] = (site.index[axis] + 0.5 * (1 - stagger[axis])) /
                                (mesh.spec().cells[axis] << site.level);
        }
        body(site, (element * spec.components + c) * box.size() + order.offset(point));
      });
    }
  }
}

std::vector<Variable> held_variables(const Mesh& mesh, const std::vector<Field>& fields, int b) {
  std::vector<Variable> variables;
  for (const Field field : fields) {
    for (const int id : mesh.fields()[field].has(flag::sparse) ? mesh.ids(b) : IdSet::only(0))
      variables.push_back({field, id});
  }
  return variables;
}

Box stored_box(const Mesh& mesh, Field field) {
  const bool cells = mesh.fields()[field].centring == Centring::cell;
  return mesh.shape().entire(cells ? Centring::cell : Centring::node);
}

}  // namespace

MeshSpec Case::spec() const {
  const std::map<char, std::string> names{
      {'P', "periodic"}, {'O', "outflow"}, {'R', "reflecting"}, {'H', "hook"}};
  MeshSpec spec;
  spec.shape = {static_cast<int>(sides.size()) / 2, block, ghosts};
  spec.cells = block * roots;
  for (std::size_t side = 0; side < sides.size(); ++side)
    spec.boundaries[side] = names.at(sides[side]);
  spec.refinement = top_level > 0 ? Refinement::adaptive : Refinement::none;
  spec.top_level = top_level;
  spec.derefine_count = 1;
  return spec;
}

std::vector<Case> refined_cases() {
  return {{"line", {8, 1, 1}, {5, 1, 1}, 2, 3, "RO"},
          {"ring_of_wide_ghosts", {4, 1, 1}, {3, 1, 1}, 4, 5, "PP"},
          {"plane", {4, 4, 1}, {3, 2, 1}, 2, 3, "ORRO"},
          {"torus_of_one_root", {8, 8, 1}, {1, 1, 1}, 2, 4, "PPPP"},
          {"unequal_blocks", {14, 8, 1}, {3, 2, 1}, 4, 2, "PPRR"},
          {"plane_of_wide_ghosts", {4, 6, 1}, {2, 3, 1}, 4, 4, "RRPP"},
          {"box", {4, 4, 4}, {2, 2, 2}, 2, 2, "RORRPP"},
          {"box_of_wide_ghosts", {4, 6, 4}, {2, 1, 1}, 4, 3, "PPORRO"}};
}

std::vector<Case> all_cases() {
  std::vector<Case> cases = refined_cases();
  cases.push_back({"uniform_line", {5, 1, 1}, {1, 1, 1}, 3, 0, "PP"});
  cases.push_back({"uniform_plane", {7, 4, 1}, {3, 3, 1}, 3, 0, "RROO"});
  cases.push_back({"uniform_box", {4, 5, 6}, {3, 2, 1}, 3, 0, "ORPPPP"});
  return cases;
}

Leaves random_leaves(const MeshSpec& spec, unsigned seed) {
  std::mt19937 random(seed);
  Tree tree(spec);
  for (int level = 0; level < spec.top_level; ++level) {
    Leaves finest = tree.leaves(), split;
    std::erase_if(finest, [&](const Location& leaf) { return leaf.level != level; });
    for (int n = 0; n < (spec.shape.dimensions == 3 ? 1 : 2); ++n)
      split.push_back(finest[random() % finest.size()]);
    tree.apply(tree.allowed({split, {}}));
  }
  return tree.leaves();
}

Fields sample_fields(bool every_centring) {
  constexpr unsigned state = flag::independent | flag::fill_ghost;
  Fields fields;
  fields.set_sparse_ids(3, fields.add({.name = "sparse", .flags = state | flag::sparse}));
  fields.add({.name = "vector", .components = 3, .flags = state | flag::vector});
  fields.add({.name = "steps", .flags = flag::fill_ghost, .prolongation = Prolongation::constant});
  if (!every_centring) return fields;
  fields.add({.name = "face", .centring = Centring::face, .flags = state | flag::vector});
  fields.add({.name = "edge", .centring = Centring::edge, .flags = state | flag::vector});
  fields.add({.name = "node", .centring = Centring::node, .components = 2, .flags = state});
  fields.add({.name = "no_ghosts", .flags = flag::restart});
  return fields;
}

Sandbox::Sandbox(const MeshSpec& spec, Fields list, const Leaves& leaves, std::vector<IdSet> ids,
                 MeshHooks callbacks)
    : fields(std::move(list)), hooks(std::move(callbacks)), mesh(spec, fields, hooks) {
  ids.resize(leaves.size(), IdSet::first(fields.sparse_ids()));
  mesh.arrange(leaves, {.ids = std::move(ids)});
}

std::ostream& operator<<(std::ostream& out, const Site& site) {
  return out << "field " << site.variable.field.index << ", id " << site.variable.id << ", element "
             << site.element << ", component " << site.component << ", block " << site.block
             << ", level " << site.level << ", index (" << site.index.x << ", " << site.index.y
             << ", " << site.index.z << ")";
}

double noise(const Site& site) {
  std::uint64_t state = 0;
  for (const int key : {site.variable.field.index, site.variable.id, site.element, site.component,
                        site.block, site.level, site.index.x, site.index.y, site.index.z}) {
    state = (state + key + 1) * 0x9e3779b97f4a7c15;
    state ^= state >> 29;
  }
  return 1 + static_cast<double>(state >> 44) / (1 << 20);  // a float holds it too
}

void fill(Mesh& mesh, const std::vector<Field>& fields, const Profile& profile) {
  for (int b = 0; b < mesh.blocks(); ++b) {
    for (const Variable& variable : held_variables(mesh, fields, b)) {
      const FieldSpec& spec = mesh.fields()[variable.field];
      const Box box = stored_box(mesh, variable.field);
      std::vector<Real> values(
          std::size_t{1} * element_count(spec.centring) * spec.components * box.size(), NAN);
      for_each_site(mesh, variable, b, box, Domain::interior,
                    [&](const Site& site, int n) { values[n] = static_cast<Real>(profile(site)); });
      upload(mesh, variable, {&b, 1}, box, values);
    }
  }
  mesh.touch();  // also on a rank that has no blocks
}

void visit(const Mesh& mesh, const std::vector<Field>& fields, Domain domain,
           const std::function<void(const Site&, Real)>& body) {
  for (int b = 0; b < mesh.blocks(); ++b) {
    for (const Variable& variable : held_variables(mesh, fields, b)) {
      const Box box = stored_box(mesh, variable.field);
      const std::vector<Real> values = download(mesh, variable, {&b, 1}, box);
      for_each_site(mesh, variable, b, box, domain,
                    [&](const Site& site, int n) { body(site, values[n]); });
    }
  }
}

testing::AssertionResult matches(const Mesh& mesh, const std::vector<Field>& fields, Domain domain,
                                 const Profile& truth, double tolerance) {
  std::int64_t compared = 0, wrong = 0;
  std::ostringstream first;
  visit(mesh, fields, domain, [&](const Site& site, Real value) {
    const double expected = truth(site);
    if (std::isnan(expected)) return;
    ++compared;
    if (abs(value - expected) <= tolerance) return;
    if (wrong++ == 0) first << site << " is " << value << ", not " << expected;
  });
  compared = ranks::combined(compared, ranks::Combine::sum);
  wrong = ranks::combined(wrong, ranks::Combine::sum);
  if (compared > 0 && wrong == 0) return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << wrong << " of " << compared << " values are wrong; " << ranks::first_text(first.str());
}

std::vector<Vote> random_votes(const Mesh& mesh, std::mt19937& random) {
  std::vector<Vote> votes(mesh.total_blocks(), Vote::coarsen);
  for (const Vote vote : {Vote::keep, Vote::refine, Vote::refine})
    votes[random() % votes.size()] = vote;
  std::vector<Vote> own(mesh.blocks());
  for (int b = 0; b < mesh.blocks(); ++b) own[b] = votes[id_of(mesh, b)];
  return own;
}

int id_of(const Mesh& mesh, int b) {
  const std::vector<int>& order = mesh.neighbourhood().order();
  return mesh.neighbourhood().first_id() +
         static_cast<int>(std::ranges::find(order, b) - order.begin());
}

MeshRecord record_of(const Mesh& mesh) {
  MeshRecord own;
  for (const int b : mesh.neighbourhood().order()) {
    own.ids.push_back(mesh.ids(b));
    own.coarsen_votes.push_back(mesh.coarsen_votes(b));
    for (int id = 0; id < mesh.fields().sparse_ids(); ++id)
      own.idle_ids.push_back(mesh.idle_cycles(b, id));
  }
  return {ranks::gather(own.ids), ranks::gather(own.coarsen_votes), ranks::gather(own.idle_ids),
          mesh.blocks_gained(), mesh.blocks_lost()};
}

}  // namespace tumult::test
