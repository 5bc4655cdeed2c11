#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <utility>

#include "python/explanations.h"
#include "python/observation.h"

namespace py = pybind11;
using namespace py::literals;
using namespace twoworlds;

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
    host.watch.halt.reset();
    if (time > kernel_time() && !host.locked_down) {
        board.lockstep.set_limit(time);
        sc_core::sc_start(to_sc_time(time - kernel_time()));
    }
}

py::dict status(Board& board, Host& host) {
    return py::dict("time"_a = host.now(), "exit_status"_a = host.exit_status,
                    "locked_up"_a = host.locked_up, "locked_down"_a = host.locked_down,
                    "idle"_a = board.lockstep.idle());
}

std::optional<py::bytes> read(Board& board, Host& /*host*/, uint32_t address, size_t length) {
    std::string bytes(length, 0);
    if (!board.backdoor(tlm::TLM_READ_COMMAND, address, reinterpret_cast<uint8_t*>(bytes.data()),
                        length)) {
        return std::nullopt;
    }
    return bytes;
}

bool write(Board& board, Host& /*host*/, uint32_t address, std::string bytes) {
    return board.backdoor(tlm::TLM_WRITE_COMMAND, address, reinterpret_cast<uint8_t*>(bytes.data()),
                          bytes.size());
}

py::bytes take_output(Board& board, Host& /*host*/, const std::string& uart) {
    return std::exchange(board.output_of(uart), {});
}

py::list usage(Board& board, Host& /*host*/) {
    py::list rows;
    for (unsigned core = 0; core < board.processors().size(); ++core) {
        const Statistics statistics = board.processors()[core]->statistics();
        for (const bool secure : {true, false}) {
            const auto& world = statistics.worlds[secure ? 1 : 0];
            rows.append(py::make_tuple(core, secure ? "secure" : "non-secure", world.cycles,
                                       world.instructions, world.exceptions));
        }
        rows.append(py::make_tuple(core, "asleep", statistics.sleep_cycles, 0, 0));
    }
    return rows;
}

py::list stalls(Board& board, Host& /*host*/) {
    py::list rows;
    for (unsigned core = 0; core < board.processors().size(); ++core) {
        for (const Stall& s : board.processors()[core]->stalls()) {
            rows.append(py::make_tuple(core, s.port, s.target, s.cause, s.culprit, s.cycles));
        }
    }
    return rows;
}

py::list cache_counts(Board& board, Host& /*host*/) {
    py::list rows;
    for (const CacheCounts& c : board.cache_counts()) {
        rows.append(py::make_tuple(c.core, c.cache, c.hits, c.misses, c.uncached));
    }
    return rows;
}

py::list list_caches(Board& board, Host& /*host*/) {
    py::list caches;
    for (const CacheListing& cache : board.list_caches()) {
        py::list lines;
        for (const auto& line : cache.lines) {
            lines.append(py::make_tuple(line.set, line.way, line.address, line.secure, line.dirty));
        }
        caches.append(py::make_tuple(cache.name, cache.sets, cache.ways, cache.line_size, lines));
    }
    return caches;
}

} // namespace

PYBIND11_MODULE(_core, module) {
    py::class_<Platform> platform(module, "Platform");
    bind_observation(module, platform);
    bind_explanations(platform);
    platform.def(py::init<const Parameters::Values&, bool>())
        .def("run_until", method(run_until), py::call_guard<py::gil_scoped_release>())
        .def("status", method(status))
        .def("read", method(read))
        .def("write", method(write))
        .def("take_output", method(take_output))
        .def("usage", method(usage))
        .def("stalls", method(stalls))
        .def("cache_counts", method(cache_counts))
        .def("list_caches", method(list_caches))
        .def("send", method(+[](Board& board, Host&, const std::string& uart,
                                const std::string& input) { board.uarts.at(uart)->send(input); }))
        .def("set_entry",
             method(+[](Board& board, Host&, uint32_t address) { board.set_entry(address); }))
        .def("drive_pins",
             method(+[](Board& board, Host&, uint64_t levels) { board.drive_pins(levels); }))
        .def("core_registers", method(+[](Board& board, Host&, unsigned core) {
                 return board.processors().at(core)->registers();
             }))
        .def("devices", method(+[](Board& board, Host&) {
                 std::vector<std::string> names;
                 names.reserve(board.peripherals.size());
                 for (const auto& entry : board.peripherals) {
                     names.push_back(entry.first);
                 }
                 return names;
             }))
        .def("register_offsets", method(+[](Board& board, Host&, const std::string& device) {
                 return board.peripherals.at(device)->register_offsets();
             }))
        .def("device_registers", method(+[](Board& board, Host&, const std::string& device) {
                 return board.peripherals.at(device)->registers();
             }));
}
