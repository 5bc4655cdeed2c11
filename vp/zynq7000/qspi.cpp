#include "zynq7000/qspi.h"

#include <cstring>

namespace twoworlds::zynq7000 {

Qspi::Qspi(const sc_core::sc_module_name& name, Slave& timing) : Peripheral(name), timing_(timing) {
    linear.register_b_transport(this, &Qspi::linear_transport);
    linear.register_transport_dbg(this, &Qspi::linear_transport_dbg);
    linear.register_get_direct_mem_ptr(this, &Qspi::get_direct_mem_ptr);

    config_.write = [this](uint32_t value) { configure(value); };
    for (Register* setting : {&enable_, &linear_config_}) {
        setting->write = [this, setting](uint32_t value) {
            const bool was_mapped = mapped();
            setting->value = value;
            retime();
            if (mapped() != was_mapped) {
                linear->invalidate_direct_mem_ptr(0, ~0ULL);
            }
        };
    }
    status_.read = [this] { return status(); };
    status_.write = [this](uint32_t bits) { status_.value &= ~(bits & lanes()); };
    unmask_.write = [this](uint32_t bits) { unmasked_.value |= bits; };
    mask_.write = [this](uint32_t bits) { unmasked_.value &= ~bits; };

    unsigned bytes = 0;
    for (Register* txd : {&txd1_, &txd2_, &txd3_, &txd0_}) {
        txd->write = [this, bytes = ++bytes](uint32_t data) { transmit(data, bytes); };
    }
    rxd_.read = [this] { return rx_.empty() ? 0 : rx_.front(); };
    rxd_.after_read = [this] {
        if (!rx_.empty()) {
            rx_.pop_front();
        }
    };
    retime();
}

void Qspi::on_reset() {
    tx_.clear();
    rx_.clear();
    started_ = false;
    flash_.deselect();
    retime();
    linear->invalidate_direct_mem_ptr(0, ~0ULL);
}

void Qspi::configure(uint32_t value) {
    config_.value = value & ~bit(START);
    started_ = !tx_.empty() && (started_ || has_bit(value, START));
    if (has_bit(value, NOT_SELECTED) || (!has_bit(value, MANUAL_SELECT) && tx_.empty())) {
        flash_.deselect();
    }
    retime();
}

void Qspi::retime() {
    const auto read = SpansionFlash::format_of(field(linear_config_, 7, 0));
    const unsigned mode_and_dummy = field(linear_config_, 25, 25) + field(linear_config_, 10, 8);
    timing_.seek_cycles = byte_cycles(1) + (3 + mode_and_dummy) * byte_cycles(read.address_lanes);
    timing_.word_cycles = 4 * byte_cycles(read.data_lanes);
}

uint32_t Qspi::status() const {
    return status_.value | bit_if(tx_.size() < tx_threshold_, TX_BELOW_THRESHOLD) |
           bit_if(tx_.size() == kFifoDepth, TX_FULL) |
           bit_if(!rx_.empty() && rx_.size() >= rx_threshold_, RX_AT_THRESHOLD) |
           bit_if(rx_.size() == kFifoDepth, RX_FULL);
}

void Qspi::transmit(uint32_t data, unsigned bytes) {
    if (tx_.size() < kFifoDepth) {
        tx_.push_back({data, bytes});
    }
}

bool Qspi::shifting() const {
    return enabled() && !mapped() && !tx_.empty() && (started_ || !has_bit(config_, MANUAL_START));
}

uint64_t Qspi::entry_done_at() const {
    return entry_began_at_ + tx_.front().bytes * byte_cycles(flash_.lanes());
}

// Answers enter from the top, so a short entry's are in the upper bytes.
void Qspi::shift_entry() {
    const Entry entry = tx_.front();
    tx_.pop_front();
    uint32_t answer = 0;
    for (unsigned i = 0; i < entry.bytes; ++i) {
        const uint32_t byte =
            has_bit(config_, NOT_SELECTED) ? 0xFF : flash_.exchange(entry.data >> (8 * i));
        answer = answer >> 8 | byte << 24;
    }
    if (rx_.size() < kFifoDepth) {
        rx_.push_back(answer);
    } else {
        status_.value |= bit(RX_OVERFLOW);
    }
    if (tx_.empty()) {
        started_ = false;
        if (!has_bit(config_, MANUAL_SELECT)) {
            flash_.deselect();
        }
    }
}

void Qspi::catch_up() {
    const uint64_t now = timing_.clock->cycles_at(kernel_time());
    while (shifting() && entry_done_at() <= now) {
        entry_began_at_ = entry_done_at();
        shift_entry();
    }
    if (!shifting()) {
        entry_began_at_ = now;
    }
}

void Qspi::update() {
    irq.write((status() & unmasked_) != 0);
    if (shifting()) {
        update_at(timing_.clock->time_of(entry_done_at()));
    }
}

void Qspi::linear_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& /*delay*/) {
    const bool served = payload.is_read() && linear_transport_dbg(payload) != 0;
    payload.set_response_status(served ? tlm::TLM_OK_RESPONSE : tlm::TLM_GENERIC_ERROR_RESPONSE);
}

unsigned Qspi::linear_transport_dbg(tlm::tlm_generic_payload& payload) {
    const uint64_t address = payload.get_address();
    uint8_t* data = payload.get_data_ptr();
    unsigned length = payload.get_data_length();
    if (sideband_of(payload).backdoor == Backdoor::Loader) {
        if (address >= kFlashSize) {
            return 0;
        }
        length = std::min<uint64_t>(length, kFlashSize - address);
        if (payload.is_write()) {
            std::memcpy(flash_.cells.span(address, length), data, length);
            return length;
        }
    } else if (!payload.is_read() || !mapped()) {
        return 0;
    }
    for (unsigned i = 0; i < length; ++i) {
        data[i] = flash_.cells.read(address + i);
    }
    return length;
}

// A piece at a time, so that the rest of the flash can stay untouched.
bool Qspi::get_direct_mem_ptr(tlm::tlm_generic_payload& payload, tlm::tlm_dmi& dmi) {
    constexpr uint64_t kPiece = 256 << 10;
    const uint64_t start = payload.get_address() / kPiece * kPiece;
    dmi.set_start_address(start);
    dmi.set_end_address(start + kPiece - 1);
    if (mapped()) {
        dmi.set_dmi_ptr(flash_.cells.span(start % kFlashSize, kPiece));
        dmi.allow_read();
    }
    return mapped();
}

} // namespace twoworlds::zynq7000
