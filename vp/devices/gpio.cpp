#include "devices/gpio.h"

namespace twoworlds {

Gpio::SetClear::SetClear(Gpio* owner, const std::string& name, uint32_t offset)
    : set(owner, name + "SET", offset, 0, kAllPins),
      clear(owner, name + "CLR", offset + 4, 0, kAllPins) {
    set.write = [this](uint32_t bits) { set.value |= bits; };
    clear.write = [this, owner](uint32_t bits) { set.value &= ~(bits & owner->lanes()); };
    clear.read = [this] { return set.value; };
}

Gpio::Gpio(const sc_core::sc_module_name& name, bool secure_only) : Peripheral(name) {
    identify(0x20, 0x1B);
    if (secure_only) {
        make_secure_only("GPIO");
    }
    data_.read = [this] { return pins(); };
    data_.write = [this](uint32_t levels) { dataout_.value = merge(dataout_, levels, lanes()); };
    intstatus_.write = [this](uint32_t bits) { intstatus_.value &= ~(bits & lanes()); };
}

void Gpio::drive(uint32_t levels) {
    outside_ = levels;
    request_update();
}

void Gpio::update() {
    const uint32_t now = pins();
    const uint32_t active = ~(now ^ intpol_.set) & inten_.set;
    const uint32_t edges = (intstatus_ | (active & (now ^ seen_))) & inttype_.set;
    intstatus_.value = edges | (active & ~inttype_.set);
    seen_ = now;
    for (unsigned pin = 0; pin < kPins; ++pin) {
        pin_irq[pin].write(has_bit(intstatus_, pin));
    }
    combined_irq.write(intstatus_ != 0);
}

} // namespace twoworlds
