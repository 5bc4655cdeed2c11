#include "devices/dual_timer.h"

namespace twoworlds {

DualTimer::Half::Half(Peripheral* owner, const std::string& prefix, uint32_t base,
                      const Clock& clock)
    : load(owner, prefix + "LOAD", base), value(owner, prefix + "VALUE", base + 0x4, 0, kReadOnly),
      control(owner, prefix + "CONTROL", base + 0x8, 0x20, 0xEF),
      intclr(owner, prefix + "INTCLR", base + 0xC),
      ris(owner, prefix + "RIS", base + 0x10, 0, kReadOnly),
      mis(owner, prefix + "MIS", base + 0x14, 0, kReadOnly),
      bgload(owner, prefix + "BGLOAD", base + 0x18), watch(clock) {
    load.write = [this](uint32_t written) {
        load.value = counter.value = written;
        prescaler = 0;
        expired = false;
    };
    control.write = [this](uint32_t written) {
        if (field(control ^ written, 3, 2) != 0) {
            prescaler = 0;
        }
        control.value = written;
        expired = expired && one_shot();
    };
    value.read = [this] { return counter.value; };
    intclr.write = [this](uint32_t /*any*/) { ris.value = 0; };
    mis.read = [this] { return bit_if(interrupting(), 0); };
    bgload.read = [this] { return load.value; };
    bgload.write = [this](uint32_t written) { load.value = written; };
}

void DualTimer::Half::advance(uint64_t cycles) {
    if (!counting()) {
        return;
    }
    prescaler += cycles;
    const uint64_t steps = prescaler >> prescale_shift();
    prescaler -= steps << prescale_shift();
    // In 16-bit mode the upper half keeps what it had.
    const uint32_t mask = width_mask();
    const uint32_t reload = has_bit(control, 6) ? load.value : ~0U;
    DownCounter active{counter.value & mask, one_shot() ? 0 : reload & mask};
    if (active.advance(steps) != 0) {
        ris.value = 1;
        expired = one_shot();
    }
    counter = {merge(counter.value, active.value, mask), active.reload};
}

DualTimer::DualTimer(const sc_core::sc_module_name& name, Clock& first, Clock& second)
    : Peripheral(name), halves_{{{this, "TIMER1", 0x00, first}, {this, "TIMER2", 0x20, second}}} {
    identify(0x23, 0x1B);
    update_on(first);
    update_on(second);
}

void DualTimer::catch_up() {
    for (Half& half : halves_) {
        half.advance(half.watch.lap());
    }
}

void DualTimer::update() {
    irq.write(halves_[0].interrupting() || halves_[1].interrupting());
    for (const Half& half : halves_) {
        if (half.counting() && has_bit(half.control, 5) && half.ris == 0) {
            const DownCounter active{half.counter.value & half.width_mask(), half.counter.reload};
            update_at(half.watch.time_after((active.steps_to_zero() << half.prescale_shift()) -
                                            half.prescaler));
        }
    }
}

void DualTimer::on_reset() {
    for (Half& half : halves_) {
        half.counter = {~0U, 0};
        half.prescaler = 0;
        half.expired = false;
    }
}

} // namespace twoworlds
