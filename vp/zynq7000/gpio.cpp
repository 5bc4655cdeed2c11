#include "zynq7000/gpio.h"

namespace twoworlds::zynq7000 {

Gpio::Bank::Bank(Gpio* owner, unsigned number, const std::string& suffix, uint32_t all)
    : all(all), masked_low(owner, "MASK_DATA" + suffix + "_LSW", 8 * number),
      masked_high(owner, "MASK_DATA" + suffix + "_MSW", 8 * number + 4),
      data(owner, "DATA" + suffix, 0x40 + 4 * number, 0, all),
      input(owner, "DATA" + suffix + "_RO", 0x60 + 4 * number, 0, kReadOnly),
      direction(owner, "DIRM" + suffix, 0x204 + 0x40 * number, 0, all),
      output_enable(owner, "OEN" + suffix, 0x208 + 0x40 * number, 0, all),
      mask(owner, "INT_MASK" + suffix, 0x20C + 0x40 * number, all, kReadOnly),
      enable(owner, "INT_EN" + suffix, 0x210 + 0x40 * number, 0, all),
      disable(owner, "INT_DIS" + suffix, 0x214 + 0x40 * number, 0, all),
      status(owner, "INT_STAT" + suffix, 0x218 + 0x40 * number, 0, all),
      edge(owner, "INT_TYPE" + suffix, 0x21C + 0x40 * number, all, all),
      polarity(owner, "INT_POLARITY" + suffix, 0x220 + 0x40 * number, 0, all),
      both_edges(owner, "INT_ANY" + suffix, 0x224 + 0x40 * number, 0, all) {
    // The lower half of the register is data, and a set bit in the upper half keeps its pin.
    const auto cover = [this](Register& reg, unsigned low) {
        reg.read = [this, low] { return field(data, low + 15, low); };
        reg.write = [this, low](uint32_t value) {
            data.value = merge(data, value << low, field(~value, 31, 16) << low & this->all);
        };
    };
    cover(masked_low, 0);
    cover(masked_high, 16);
    input.read = [this] { return pins(); };
    enable.write = [this](uint32_t bits) { mask.value &= ~bits; };
    disable.write = [this](uint32_t bits) { mask.value |= bits; };
    status.write = [this, owner](uint32_t bits) { status.value &= ~(bits & owner->lanes()); };
}

// A masked pin is recorded too.
void Gpio::Bank::sample() {
    const uint32_t now = pins();
    const uint32_t active = ~(now ^ polarity) & all;
    status.value |= merge(active, (now ^ seen) & (active | both_edges), edge);
    seen = now;
}

Gpio::Gpio(const sc_core::sc_module_name& name) : Peripheral(name) {
    for (unsigned n = 0; n < kBanks; ++n) {
        banks_.emplace_back(this, n, "_" + std::to_string(n), n == 1 ? 0x3F'FFFF : ~0U);
    }
}

void Gpio::drive(unsigned bank, uint32_t levels) {
    catch_up();
    banks_.at(bank).outside = levels;
    request_update();
}

void Gpio::catch_up() {
    for (Bank& bank : banks_) {
        bank.sample();
    }
}

void Gpio::update() {
    irq.write(std::any_of(banks_.begin(), banks_.end(),
                          [](const Bank& bank) { return (bank.status & ~bank.mask) != 0; }));
}

void Gpio::on_reset() {
    for (Bank& bank : banks_) {
        bank.seen = bank.pins();
    }
}

} // namespace twoworlds::zynq7000
