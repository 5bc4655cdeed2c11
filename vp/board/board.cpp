#include "board/board.h"

namespace twoworlds {

Board::Board(const sc_core::sc_module_name& name, Parameters parameters, unsigned bridge_cycles,
             Host& host)
    : sc_module(name), matrix("matrix", bridge_cycles), parameters_(std::move(parameters)),
      host_(host) {}

void Board::place_unmodelled() {
    for (const std::string& name : parameters_.table("devices").names()) {
        if (matrix.route(0, parameters_.word("devices." + name + ".base")).path == nullptr) {
            place<Peripheral>(name);
        }
    }
}

Board::Signal& Board::wire() { return add<Signal>(numbered("wire", parts_.size())); }

void Board::join(sc_core::sc_out<bool>& output, sc_core::sc_in<bool>& input) {
    Signal& signal = wire();
    output.bind(signal);
    input.bind(signal);
}

void Board::on_rise(sc_core::sc_out<bool>& output, const std::function<void()>& action) {
    Signal& signal = wire();
    output.bind(signal);
    on_rise(signal, action);
}

void Board::on_rise(Signal& signal, const std::function<void()>& action) {
    sc_core::sc_spawn_options options;
    options.spawn_method();
    options.dont_initialize();
    options.set_sensitivity(&signal.posedge_event());
    sc_core::sc_spawn(action, nullptr, &options);
}

Port& Board::port(const std::string& name) {
    Port*& port = ports_[name];
    if (port == nullptr) {
        const Parameters settings = parameters_.table("ports." + name);
        const bool fixed =
            settings.has("arbitration") && settings.text("arbitration") == "fixed-priority";
        port = &matrix.add_port(
            {name, fixed ? Port::Arbitration::FixedPriority : Port::Arbitration::RoundRobin,
             settings.word("handover_cycles"),
             settings.has("held_across_bridge") && settings.flag("held_across_bridge")});
    }
    return *port;
}

unsigned Board::irq_of(const std::string& device, unsigned line) const {
    return parameters_.word(numbered("devices." + device + ".irqs.", line));
}

void Board::dismantle() {
    while (!parts_.empty()) {
        parts_.pop_back();
    }
}

} // namespace twoworlds
