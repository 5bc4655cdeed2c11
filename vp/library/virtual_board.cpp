#include "library/virtual_board.h"

#include <fstream>
#include <utility>

#include "library/make_board.h"

namespace twoworlds {

namespace {

Parameters parameters_of(const std::vector<BoardParameter>& list) {
    Parameters::Values values;
    for (const BoardParameter& parameter : list) {
        if (parameter.text != nullptr) {
            values.emplace(parameter.name, parameter.text);
        } else {
            values.emplace(parameter.name, parameter.number);
        }
    }
    return Parameters(std::move(values));
}

zynq7000::Board& with_fpga_port(Board& board, unsigned port) {
    auto* zynq = dynamic_cast<zynq7000::Board*>(&board);
    if (zynq == nullptr || port > 1) {
        throw std::invalid_argument("this board has no FPGA port " + std::to_string(port));
    }
    return *zynq;
}

Board& elaborated(Board& board) {
    if (!sc_core::sc_start_of_simulation_invoked()) {
        throw std::logic_error("call sc_start(SC_ZERO_TIME) before load() and set_entry()");
    }
    return board;
}

} // namespace

struct VirtualBoard::Parts {
    Host host;
    std::unique_ptr<Board> board;
};

VirtualBoard::VirtualBoard(const sc_core::sc_module_name& name,
                           const std::vector<BoardParameter>& parameters)
    : sc_module(name), parts_(std::make_unique<Parts>()) {
    if (sc_core::sc_get_time_resolution() != sc_core::sc_time(1, sc_core::SC_PS)) {
        throw std::logic_error("a board needs SystemC's time resolution to be 1 ps");
    }
    // Each would wait for ever for the other's delta cycles to end.
    static bool made = false;
    if (std::exchange(made, true)) {
        throw std::logic_error("a design can have only one board");
    }
    parts_->board = make_board(parameters_of(parameters), true, parts_->host);
}

VirtualBoard::~VirtualBoard() = default;

void VirtualBoard::connect_fpga(unsigned port, tlm::tlm_target_socket<>& target) {
    with_fpga_port(*parts_->board, port).fpga_port(port).logic.bind(target);
}

sc_core::sc_signal<bool>& VirtualBoard::fpga_irq(unsigned port, unsigned index) {
    return with_fpga_port(*parts_->board, port).fpga_irq(port, index);
}

void VirtualBoard::load(const std::string& file, uint32_t address) {
    Board& board = elaborated(*parts_->board);
    std::ifstream input(file, std::ios::binary);
    std::array<uint8_t, 4096> piece{};
    uint64_t next = address;
    while (input.read(reinterpret_cast<char*>(piece.data()), piece.size()).gcount() > 0) {
        const auto length = static_cast<size_t>(input.gcount());
        if (next + length > uint64_t{1} << 32 ||
            !board.backdoor(tlm::TLM_WRITE_COMMAND, next, piece.data(), length)) {
            throw std::invalid_argument(file + ": it does not fit any memory at that address");
        }
        next += length;
    }
    if (next == address) {
        throw std::invalid_argument(file + ": it is missing, empty or unreadable");
    }
}

void VirtualBoard::set_entry(uint32_t address) { elaborated(*parts_->board).set_entry(address); }

std::string VirtualBoard::take_console() { return std::exchange(parts_->host.console, {}); }

std::optional<int> VirtualBoard::exit_status() const { return parts_->host.exit_status; }

bool is_secure(const tlm::tlm_generic_payload& payload) { return sideband_of(payload).secure; }

} // namespace twoworlds
