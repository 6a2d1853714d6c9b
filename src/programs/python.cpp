// The extension tumult._core. python/tumult/_core.pyi declares the same.
#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "deck/schema.hpp"
#include "driver/run.hpp"
#include "mesh/ranks/ranks.hpp"
#include "programs/python_matter.hpp"
#include "programs/python_text.hpp"

namespace nb = nanobind;
using namespace nb::literals;

namespace tumult {
namespace {

using Path = std::filesystem::path;
using Entry = std::tuple<std::string, std::string, std::string, std::string, int>;

// tumult.classes turns whatever the user's code raises into an InputError, but for an interrupt.
template <class Call>
auto calling_python(const Call& call) try {
  return call();
} catch (const nb::python_error& error) {
  throw InputError(error.matches(PyExc_KeyboardInterrupt)
                       ? "interrupted"
                       : nb::cast<std::string>(nb::str(error.value())));
}

UserClass load_class(const nb::callable& load, const ClassRequest& request) {
  const nb::object instance = calling_python([&] {
    return load(request.file, request.name, request.attributes, request.search_path,
                request.materials);
  });
  const auto call = [instance](const char* wrapper, std::span<const Position> points,
                               const auto&... arguments) {
    std::vector<double> flat;
    for (const Position& point : points) flat.insert(flat.end(), {point.x, point.y, point.z});
    return calling_python([&] {
      using Values = nb::ndarray<const double, nb::c_contig>;
      const auto values = nb::cast<Values>(
          instance.attr(wrapper)(to_numpy(std::move(flat), {points.size(), 3}), arguments...));
      return std::vector<double>(values.data(), values.data() + values.size());
    });
  };
  return {[instance](const std::string& method) {
            return nb::cast<bool>(instance.attr("has")(method));
          },
          [call](const std::string& method, std::span<const Position> points, int components) {
            return call("call", points, method, components);
          },
          [call](const std::string& method, double time, const std::string& side,
                 std::span<const Position> points) {
            return call("call_on_side", points, method, time, side);
          }};
}

Summary run_from_python(const Path& deck_file, const std::vector<Entry>& entries,
                        const std::vector<std::string>& overrides, const Path& directory,
                        bool lenient, const Path& restart_file, bool resume,
                        const std::string& wall_limit, int layout_ranks, int watchdog, bool analyse,
                        bool check_only, bool quiet, bool profile, bool warn,
                        const std::optional<std::function<void(Progress)>>& on_progress,
                        const std::optional<nb::callable>& loader, bool overwrite, bool alone,
                        std::optional<std::int64_t> communicator, const std::string& deck_error) {
  RunOptions options{restart_file, deck_file,  {},         overrides,    directory,
                     resume,       lenient,    wall_limit, layout_ranks, watchdog,
                     analyse,      check_only, quiet,      profile,      warn};
  options.overwrite = overwrite;
  options.deck_error = deck_error;
  if (alone) options.communicator = {ranks::Communicator::self};
  if (communicator) options.communicator = {ranks::Communicator::given, *communicator};
  if (loader)
    options.load_class = [load = *loader](const ClassRequest& request) {
      return load_class(load, request);
    };
  for (const auto& [block, key, value, file, line] : entries)
    options.entries.push_back({block, key, value, file, line});
  if (on_progress) options.on_progress = *on_progress;
  return run(options);
}

// A message may quote a deck's bytes, and Python takes only UTF-8.
template <class Error>
void bind_error(const nb::module_& module, const char* name) {
  const nb::exception<Error> type(module, name);
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void* python_type) {
        try {
          std::rethrow_exception(thrown);
        } catch (const Error& error) {
          PyErr_SetString(static_cast<PyObject*>(python_type), as_utf8(error.what()).c_str());
        }
      },
      type.ptr());
}

// The answer is right before the first run, and also if the back end cannot start: `run` reports
// that.
template <int (*ask)()>
int once_started() try {
  ranks::initialise();
  return ask();
} catch (const std::exception&) {
  return ask();
}

}  // namespace
}  // namespace tumult

NB_MODULE(_core, module) {  // NOLINT(performance-unnecessary-value-param)
  using namespace tumult;
  bind_error<InputError>(module, "InputError");
  bind_error<RunError>(module, "RunError");
  nb::class_<Progress>(module, "Progress")
      .def_ro("cycle", &Progress::cycle)
      .def_ro("time", &Progress::time)
      .def_ro("dt", &Progress::dt)
      .def_ro("fraction", &Progress::fraction)
      .def_ro("blocks", &Progress::blocks)
      .def_ro("zone_cycles_per_second", &Progress::zone_cycles_per_second)
      .def_ro("done", &Progress::done);
  nb::class_<profile::Entry>(module, "ProfileEntry")
      .def_ro("phase", &profile::Entry::phase)
      .def_ro("kernel", &profile::Entry::kernel)
      .def_ro("seconds", &profile::Entry::seconds)
      .def_ro("calls", &profile::Entry::calls);
  nb::class_<Summary>(module, "Summary")
      .def_ro("stop_reason", &Summary::stop_reason)
      .def_ro("cycles", &Summary::cycles)
      .def_ro("time", &Summary::time)
      .def_ro("blocks", &Summary::blocks)
      .def_ro("cells", &Summary::cells)
      .def_ro("wall_seconds", &Summary::wall_seconds)
      .def_ro("zone_cycles_per_second", &Summary::zone_cycles_per_second)
      .def_ro("remeshing_seconds", &Summary::remeshing_seconds)
      .def_ro("profile", &Summary::profile)
      .def_ro("peak_bytes", &Summary::peak_bytes)
      .def_ro("initial", &Summary::initial)
      .def_ro("final", &Summary::final)
      .def_ro("repairs", &Summary::repairs)
      .def_ro("notices", &Summary::notices)
      .def_ro("files", &Summary::files);
  module.def("run", &run_from_python, nb::kw_only(), "deck_file"_a = "", "entries"_a = nb::list(),
             "overrides"_a = nb::list(), "directory"_a = ".", "lenient"_a = false,
             "restart_file"_a = "", "resume"_a = false, "wall_limit"_a = "", "layout_ranks"_a = 0,
             "watchdog"_a = 0, "analyse"_a = false, "check_only"_a = false, "quiet"_a = false,
             "profile"_a = false, "warn"_a = true, "on_progress"_a = nb::none(),
             "load_class"_a = nb::none(), "overwrite"_a = false, "alone"_a = false,
             "communicator"_a = nb::none(), "deck_error"_a = "");
  module.def("parameter_reference", &parameter_reference);
  bind_matter(module);
  module.def("rank", &once_started<ranks::rank>);
  module.def("ranks", &once_started<ranks::count>);
  module.def("join_ranks", &ranks::initialise);
  module.def("first_text", &ranks::first_text);
  module.def("abort_ranks", &ranks::abort_if_several);
  module.def("build_info", &build_info);
  module.def("copy_bandwidth", [] {
    ranks::initialise();
    return profile::copy_bandwidth();
  });
}
