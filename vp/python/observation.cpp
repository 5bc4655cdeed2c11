#include "python/observation.h"

#include <boost/core/demangle.hpp>
#include <pybind11/stl.h>
#include <utility>

namespace twoworlds {

namespace {

namespace py = pybind11;

void set_observing(Platform& platform, bool on) {
    platform.with_board([&](Board& /*board*/, Host& /*host*/) {
        for (Observer& observer : platform.observers()) {
            observer.restart_profile();
            observer.attach(on);
        }
    });
}

py::list profile(Platform& platform) {
    return platform.with_board([&](Board& board, Host& /*host*/) {
        py::list rows;
        for (unsigned core = 0; core < platform.observers().size(); ++core) {
            for (const auto& [place, account] : platform.observers()[core].profile()) {
                py::list stalls;
                for (const Stall& s : board.processors()[core]->describe_stalls(account.stalls)) {
                    stalls.append(py::make_tuple(s.port, s.target, s.cause, s.culprit, s.cycles));
                }
                rows.append(py::make_tuple(core, place, account.calls, account.instructions,
                                           account.cycles, stalls));
            }
        }
        return rows;
    });
}

py::list take_marks(Watch& watch) {
    py::list rows;
    for (const Mark& m : std::exchange(watch.marks, {})) {
        rows.append(
            py::make_tuple(m.time, m.core, m.secure, m.kind, m.address, m.physical, m.value));
    }
    return rows;
}

template <typename Action> auto with_core(Platform& platform, unsigned core, const Action& action) {
    return platform.with_board(
        [&](Board& board, Host& /*host*/) { return action(*board.processors().at(core)); });
}

} // namespace

void bind_observation(py::module_& module, py::class_<Platform>& platform) {
    module.def("demangle", [](const std::string& symbol) {
        return symbol.rfind("_Z", 0) == 0 ? boost::core::demangle(symbol.c_str()) : symbol;
    });
    py::class_<Watchpoint>(module, "Watchpoint").def(py::init<uint64_t, uint64_t, bool, bool>());
    py::class_<Alias>(module, "Alias").def(py::init<uint64_t, uint64_t, uint64_t>());
    py::class_<Halt>(module, "Halt")
        .def_readonly("time", &Halt::time)
        .def_readonly("core", &Halt::core)
        .def_readonly("reason", &Halt::reason)
        .def_readonly("address", &Halt::address);
    py::class_<Watch>(module, "Watch")
        .def_readwrite("boundaries", &Watch::boundaries)
        .def_readwrite("aliases", &Watch::aliases)
        .def_readwrite("timed_functions", &Watch::timed_functions)
        .def_readwrite("timed_interrupts", &Watch::timed_interrupts)
        .def_readwrite("tracing", &Watch::tracing)
        .def_readwrite("tracing_functions", &Watch::tracing_functions)
        .def_readwrite("breakpoints", &Watch::breakpoints)
        .def_readwrite("watchpoints", &Watch::watchpoints)
        .def_readwrite("stepping", &Watch::stepping)
        .def_readwrite("halt_on_world_switch", &Watch::halt_on_world_switch)
        .def_readwrite("halt_on_fault", &Watch::halt_on_fault)
        .def_property_readonly("halt", [](const Watch& watch) { return watch.halt; })
        .def("take_marks", take_marks);

    platform
        .def_property_readonly("watch",
                               [](Platform& self) {
                                   return self.with_board(
                                       [](Board&, Host& host) { return &host.watch; });
                               })
        .def("set_observing", set_observing)
        .def("profile", profile)
        .def("physical",
             [](Platform& self, unsigned core, uint64_t address) {
                 return with_core(
                     self, core, [&](Processor& processor) { return processor.physical(address); });
             })
        .def("private_word",
             [](Platform& self, unsigned core, uint32_t address) {
                 return with_core(self, core, [&](Processor& processor) {
                     return processor.private_word(address);
                 });
             })
        .def("float_words",
             [](Platform& self, unsigned core) {
                 return with_core(self, core,
                                  [](Processor& processor) { return processor.float_words(); });
             })
        .def("set_register",
             [](Platform& self, unsigned core, const std::string& name, uint64_t value) {
                 return with_core(self, core, [&](Processor& processor) {
                     return processor.set_register(name, value);
                 });
             });
}

} // namespace twoworlds
