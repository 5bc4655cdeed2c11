#include "musca_a/qspi.h"

#include <cstring>

namespace twoworlds::musca_a {

namespace {

// In the controller's clocks.
struct ReadCost {
    ReadCost(uint32_t cfg, uint32_t instruction) {
        const auto clocks = [&](unsigned bits, unsigned lanes_at) {
            // Lanes given for the opcode apply to the whole command.
            const unsigned lanes =
                std::max(field(instruction, lanes_at + 1, lanes_at), field(instruction, 9, 8));
            return bits >> std::min(lanes, 2U);
        };
        const unsigned divider = 2 * (field(cfg, 22, 19) + 1);
        seek = divider * (clocks(8, 8) + clocks(24, 12) + field(instruction, 28, 24));
        word = divider * clocks(32, 16);
    }

    unsigned seek;
    unsigned word;
};

} // namespace

Qspi::Qspi(const sc_core::sc_module_name& name, uint32_t flash_size, uint32_t window, Slave& timing)
    : Peripheral(name), flash_(flash_size), window_(window), timing_(timing),
      reset_timing_(timing) {
    direct.register_b_transport(this, &Qspi::direct_transport);
    direct.register_transport_dbg(this, &Qspi::direct_transport_dbg);
    direct.register_get_direct_mem_ptr(this, &Qspi::get_direct_mem_ptr);
    for (Register* setting : {&cfg_, &read_instruction_, &remap_}) {
        setting->write = [this, setting](uint32_t value) {
            setting->value = merge(setting->value, value, setting->writable);
            reconfigure();
        };
    }
    command_.write = [this](uint32_t control) {
        command_.value = control & ~3U; // never busy
        if (has_bit(control, 0)) {
            run_command(control);
        }
    };
}

void Qspi::reconfigure() {
    const ReadCost now(cfg_, read_instruction_);
    const ReadCost at_reset(cfg_.reset, read_instruction_.reset);
    timing_.seek_cycles = reset_timing_.seek_cycles * now.seek / at_reset.seek;
    timing_.word_cycles = std::max(reset_timing_.word_cycles * now.word / at_reset.word, 1U);
    direct->invalidate_direct_mem_ptr(0, ~0ULL);
}

void Qspi::run_command(uint32_t control) {
    const uint64_t data = uint64_t{write_high_} << 32 | write_low_;
    std::vector<uint8_t> written(has_bit(control, 15) ? field(control, 14, 12) + 1 : 0);
    std::vector<uint8_t> read(has_bit(control, 23) ? field(control, 22, 20) + 1 : 0);
    for (unsigned i = 0; i < written.size(); ++i) {
        written[i] = data >> (8 * i);
    }
    const uint32_t address =
        has_bit(control, 19) ? address_ & byte_mask(field(control, 17, 16) + 1) : 0;
    if (!flash_.execute(field(control, 31, 24), address, written, read)) {
        report_unmodelled();
    }
    read_low_.value = read_high_.value = 0;
    for (unsigned i = 0; i < read.size(); ++i) {
        (i < 4 ? read_low_ : read_high_).value |= uint32_t{read[i]} << (8 * (i % 4));
    }
}

uint32_t Qspi::flash_offset(uint64_t address) const {
    return (address % window_ + (has_bit(cfg_, 16) ? remap_.value : 0)) % flash_.cells.size();
}

void Qspi::direct_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& /*delay*/) {
    const bool served = payload.is_read() && direct_transport_dbg(payload) != 0;
    payload.set_response_status(served ? tlm::TLM_OK_RESPONSE : tlm::TLM_COMMAND_ERROR_RESPONSE);
}

unsigned Qspi::direct_transport_dbg(tlm::tlm_generic_payload& payload) {
    const uint64_t address = payload.get_address();
    uint8_t* data = payload.get_data_ptr();
    if (sideband_of(payload).backdoor == Backdoor::Loader) {
        if (address >= flash_.cells.size()) {
            return 0;
        }
        const auto length =
            std::min<size_t>(payload.get_data_length(), flash_.cells.size() - address);
        uint8_t* stored = flash_.cells.span(address, length);
        std::memcpy(payload.is_read() ? data : stored, payload.is_read() ? stored : data, length);
        return length;
    }
    if (!payload.is_read() || !mapped()) {
        return 0;
    }
    for (unsigned i = 0; i < payload.get_data_length(); ++i) {
        data[i] = flash_.cells.read(flash_offset(address + i));
    }
    return payload.get_data_length();
}

bool Qspi::get_direct_mem_ptr(tlm::tlm_generic_payload& payload, tlm::tlm_dmi& dmi) {
    const uint64_t address = payload.get_address();
    const uint32_t offset = flash_offset(address);
    const uint64_t before = std::min<uint64_t>(address % window_, offset);
    const uint64_t after =
        std::min<uint64_t>(window_ - address % window_, flash_.cells.size() - offset);
    dmi.set_dmi_ptr(flash_.cells.span(offset - before, before + after));
    dmi.set_start_address(address - before);
    dmi.set_end_address(address + after - 1);
    dmi.allow_read();
    return mapped();
}

} // namespace twoworlds::musca_a
