#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <utility>

#include "python/platform.h"

namespace py = pybind11;
using namespace py::literals;
using namespace twoworlds;
using musca_a::Board;

// SystemC's library will not load without it, though we never call it.
extern "C" [[gnu::visibility("default")]] int sc_main(int /*argc*/, char** /*argv*/) { return 0; }

namespace {

// Makes a method of Platform from a function of its board and host.
template <typename Result, typename... Arguments>
auto method(Result (*function)(Board&, Host&, Arguments...)) {
    return [function](Platform& platform, Arguments... arguments) {
        return platform.with_board(
            [&](Board& board, Host& host) { return function(board, host, arguments...); });
    };
}

void run_until(Board& board, Host& host, Tick time) {
    host.locked_up = false;
    if (time > kernel_time()) {
        board.lockstep.set_limit(time);
        sc_core::sc_start(to_sc_time(time - kernel_time()));
    }
}

py::dict status(Board& board, Host& host) {
    return py::dict("time"_a = kernel_time(), "exit_status"_a = host.exit_status,
                    "locked_up"_a = host.locked_up, "idle"_a = board.lockstep.idle());
}

std::optional<py::bytes> read(Board& board, Host& /*host*/, uint32_t address, size_t length) {
    std::string bytes(length, 0);
    if (!board.matrix.backdoor(tlm::TLM_READ_COMMAND, address,
                               reinterpret_cast<uint8_t*>(bytes.data()), length,
                               Backdoor::Loader)) {
        return std::nullopt;
    }
    return bytes;
}

bool write(Board& board, Host& /*host*/, uint32_t address, std::string bytes) {
    return board.matrix.backdoor(tlm::TLM_WRITE_COMMAND, address,
                                 reinterpret_cast<uint8_t*>(bytes.data()), bytes.size(),
                                 Backdoor::Loader);
}

py::bytes take_output(Board& board, Host& host, const std::string& uart) {
    const auto other = board.uart_output.find(uart);
    return std::exchange(other != board.uart_output.end() ? other->second : host.console, {});
}

py::list events(Board& /*board*/, Host& host, size_t first) {
    py::list list;
    for (size_t i = first; i < host.log.events().size(); ++i) {
        const Event& e = host.log.events()[i];
        list.append(py::make_tuple(e.time, e.core, e.secure, e.pc, e.kind, e.access, e.address,
                                   e.unit, e.register_name, e.register_value));
    }
    return list;
}

py::list usage(Board& board, Host& /*host*/) {
    py::list rows;
    for (const m33::Core* core : board.cores) {
        const auto statistics = core->statistics();
        for (const bool secure : {true, false}) {
            const auto& world = statistics.worlds[secure ? 1 : 0];
            rows.append(py::make_tuple(core->id(), secure ? "secure" : "non-secure", world.cycles,
                                       world.instructions, world.exceptions));
        }
        rows.append(py::make_tuple(core->id(), "asleep", statistics.sleep_cycles, 0, 0));
    }
    return rows;
}

py::list stalls(Board& board, Host& /*host*/) {
    py::list rows;
    for (const m33::Core* core : board.cores) {
        const auto add_path = [&](const Path& path) {
            const auto add = [&](const char* cause, unsigned culprit, Tick time) {
                if (time != 0) {
                    rows.append(py::make_tuple(core->id(), path.slave().port->name,
                                               path.slave().name, cause, culprit,
                                               time / core->pipeline().cycle()));
                }
            };
            add("wait states", core->id(), path.stalls.wait_states);
            add("clock bridge", core->id(), path.stalls.bridge);
            for (unsigned culprit = 0; culprit < kMaxMasters; ++culprit) {
                add("contention", culprit, path.stalls.contention[culprit]);
                add("broken sequence", culprit, path.stalls.broken_sequence[culprit]);
            }
        };
        add_path(core->pipeline().cache_path());
        for (const Path& path : board.matrix.paths(core->id())) {
            add_path(path);
        }
    }
    return rows;
}

py::list cache_counts(Board& board, Host& /*host*/) {
    py::list rows;
    for (const CodeCache& cache : board.caches) {
        rows.append(py::make_tuple(rows.size(), cache.counts.hits, cache.counts.misses,
                                   cache.counts.uncached));
    }
    return rows;
}

} // namespace

PYBIND11_MODULE(_core, module) {
    py::class_<Platform>(module, "Platform")
        .def(py::init<const Parameters::Values&, bool>())
        .def("run_until", method(run_until), py::call_guard<py::gil_scoped_release>())
        .def("status", method(status))
        .def("read", method(read))
        .def("write", method(write))
        .def("take_output", method(take_output))
        .def("events", method(events))
        .def("usage", method(usage))
        .def("stalls", method(stalls))
        .def("cache_counts", method(cache_counts))
        .def("send", method(+[](Board& board, Host&, const std::string& uart,
                                const std::string& input) { board.uarts.at(uart)->send(input); }))
        .def("drive_pins",
             method(+[](Board& board, Host&, uint32_t levels) { board.gpio->drive(levels); }))
        .def("core_registers", method(+[](Board& board, Host&, unsigned core) {
                 return board.cores.at(core)->registers();
             }))
        .def("device_registers", method(+[](Board& board, Host&) {
                 std::map<std::string, std::map<std::string, uint32_t>> all;
                 for (const auto& [name, device] : board.peripherals) {
                     all[name] = device->registers();
                 }
                 return all;
             }));
}
