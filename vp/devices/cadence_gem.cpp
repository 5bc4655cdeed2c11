#include "devices/cadence_gem.h"

namespace twoworlds {

CadenceGem::SpecificAddress::SpecificAddress(Peripheral* owner, unsigned n)
    : bottom(owner, "spec_addr" + std::to_string(n + 1) + "_bot", 0x88 + 8 * n),
      top(owner, "spec_addr" + std::to_string(n + 1) + "_top", 0x8C + 8 * n, 0, 0xFFFF) {
    for (Register* half : {&bottom, &top}) {
        half->write = [this, half](uint32_t value) {
            half->value = value;
            active = half == &top;
        };
    }
}

CadenceGem::CadenceGem(const sc_core::sc_module_name& name, const Wiring& wiring)
    : Peripheral(name), transmit_clock_(wiring.transmit_clock), cable_(wiring.cable),
      phy_(cable_ != nullptr ? cable_->megabits : 0),
      master_{dma, wiring.bus_clock, wiring.master, wiring.secure} {
    net_ctrl_.write = [this](uint32_t value) { control(value); };
    net_status_.read = [this] { return bit(1) | bit_if(management_ends_ == kNever, 2); };
    phy_maint_.write = [this](uint32_t value) { manage_phy(value); };

    for (Register* status : {&tx_status_, &rx_status_, &intr_status_}) {
        status->write = [this, status](uint32_t bits) { status->value &= ~(bits & lanes()); };
    }
    tx_status_.read = [this] {
        return tx_status_ | bit_if(transmitter_.going || sender_.busy(), 3);
    };
    intr_status_.read = [this] { return intr_status_ & ~intr_mask_; };
    intr_status_.after_read = [this] { intr_status_.value &= ~SendFailed; };
    intr_en_.write = [this](uint32_t bits) { intr_mask_.value &= ~bits; };
    intr_dis_.write = [this](uint32_t bits) { intr_mask_.value |= bits; };

    rx_qbar_.read = [this] { return rx_ring_.current; };
    tx_qbar_.read = [this] { return tx_ring_.current; };
    rx_qbar_.write = [this](uint32_t base) {
        rx_ring_ = receiving() ? rx_ring_ : gem::Ring{base, base};
    };
    tx_qbar_.write = [this](uint32_t base) {
        tx_ring_ = transmitter_.going ? tx_ring_ : gem::Ring{base, base};
    };

    // Drivers that also serve later versions touch these, and must find nothing.
    for (const uint32_t offset : {0x00C, 0x288, 0x28C, 0x294, 0x29C, 0x2A4, 0x2AC, 0x440, 0x480}) {
        reserved_.emplace_back(this, "reserved" + std::to_string(reserved_.size()), offset, 0,
                               kReadOnly);
    }

    if (cable_ != nullptr) {
        cable_->inward.deliver = [this](Bytes frame) {
            if (!looped_back() && phy_.speed() == megabits()) {
                receive(std::move(frame));
            }
        };
    }
}

void CadenceGem::control(uint32_t value) {
    constexpr uint32_t kStored = 0x1E;
    constexpr uint32_t kModelled = kStored | bit(5) | bit(9) | bit(10);
    net_ctrl_.value = value & kStored;
    if (has_bit(value, 5)) {
        statistics_.clear();
    }
    if (!receiving()) {
        stop_receiver();
    }
    if (!has_bit(value, 3)) {
        stop_transmitter();
    } else if (has_bit(value, 10)) {
        transmitter_.halting = true;
    } else if (has_bit(value, 9)) {
        start_transmitter();
    }
    const bool swaps_bytes = field(value, 3, 2) != 0 && field(dma_cfg_, 7, 6) != 0;
    if ((value & ~kModelled) != 0 || swaps_bytes) {
        report_unmodelled();
    }
}

void CadenceGem::manage_phy(uint32_t value) {
    constexpr std::array<Tick, 8> kDivisors{8, 16, 32, 48, 64, 96, 128, 224};
    constexpr Tick kFrameBits = 64;
    phy_maint_.value = value;
    management_ends_ =
        kernel_time() + kFrameBits * kDivisors[field(net_cfg_, 20, 18)] * master_.clock.period();
}

void CadenceGem::catch_up() {
    if (kernel_time() < management_ends_) {
        return;
    }
    management_ends_ = kNever;
    const bool heard =
        has_bit(net_ctrl_, 4) && field(phy_maint_, 31, 30) == 1 && field(phy_maint_, 27, 23) == 0;
    const unsigned operation = field(phy_maint_, 29, 28);
    const unsigned index = field(phy_maint_, 22, 18);
    if (operation == 2) {
        phy_maint_.value = merge(phy_maint_, heard ? phy_.read(index) : 0xFFFF, 0xFFFF);
    } else if (operation == 1 && heard) {
        phy_.write(index, field(phy_maint_, 15, 0));
    }
    raise(ManagementDone);
}

// What happens while it is masked leaves no trace.
void CadenceGem::raise(uint32_t interrupts) {
    if (const uint32_t fresh = interrupts & ~intr_mask_ & ~intr_status_) {
        intr_status_.value |= fresh;
        request_update();
    }
}

unsigned CadenceGem::megabits() const {
    if (has_bit(net_cfg_, 10)) {
        return 1000;
    }
    return has_bit(net_cfg_, 0) ? 100 : 10;
}

// In bytes. The highest bit that is set decides.
unsigned CadenceGem::burst() const {
    for (const unsigned words : {16, 8, 4}) {
        if ((dma_cfg_ & words) != 0) {
            return 4 * words;
        }
    }
    return 4;
}

void CadenceGem::update() {
    irq.write(intr_status_.peek() != 0);
    update_at(management_ends_);
}

// The PHY is another chip, and keeps its settings.
void CadenceGem::on_reset() {
    stop_transmitter();
    stop_receiver();
    tx_ring_ = rx_ring_ = {};
    management_ends_ = kNever;
    for (SpecificAddress& address : addresses_) {
        address.active = false;
    }
}

} // namespace twoworlds
