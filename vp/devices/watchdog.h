#pragma once

#include "base/down_counter.h"
#include "devices/peripheral.h"
#include "devices/stopwatch.h"

namespace twoworlds {

// Arm's CMSDK watchdog: the first expiry interrupts, and a second one asks for a reset.
class Watchdog : public Peripheral {
  public:
    Watchdog(const sc_core::sc_module_name& name, Clock& clock) : Peripheral(name), watch_(clock) {
        identify(0x24, 0x1B);
        update_on(clock);
        load_.write = unless_locked([this](uint32_t value) {
            load_.value = value;
            restart();
        });
        control_.write = unless_locked([this](uint32_t value) {
            if (!counting() && has_bit(value, 0)) {
                restart();
            }
            control_.value = value;
        });
        intclr_.write = unless_locked([this](uint32_t /*any*/) {
            ris_.value = 0;
            restart();
        });
        value_.read = [this] { return counter_.value; };
        mis_.read = [this] { return ris_ & control_; };
        lock_.write = [this](uint32_t key) { lock_.value = key == kUnlockKey ? 0 : 1; };
    }

    sc_core::sc_out<bool> irq{"irq"};
    sc_core::sc_out<bool> reset_request{"reset_request"};

  private:
    static constexpr uint32_t kUnlockKey = 0x1ACC'E551;

    std::function<void(uint32_t)> unless_locked(const std::function<void(uint32_t)>& write) {
        return [this, write](uint32_t value) {
            if (lock_ == 0) {
                write(value);
            }
        };
    }

    bool counting() const { return has_bit(control_, 0); }
    void restart() { counter_ = {load_, load_}; }

    void catch_up() override {
        const uint64_t steps = watch_.lap();
        const uint64_t expiries = counting() ? counter_.advance(steps) : 0;
        if (expiries != 0) {
            bitten_ = bitten_ || (has_bit(control_, 1) && ris_ + expiries > 1);
            ris_.value = 1;
        }
    }

    void update() override {
        irq.write(mis_.peek() != 0);
        reset_request.write(bitten_ && has_bit(control_, 1));
        if (counting() && (ris_ == 0 || (has_bit(control_, 1) && !bitten_))) {
            update_at(watch_.time_after(counter_.steps_to_zero()));
        }
    }

    void on_reset() override {
        restart();
        bitten_ = false;
    }

    Register load_{this, "LOAD", 0x0, ~0U};
    Register value_{this, "VALUE", 0x4, 0, kReadOnly};
    Register control_{this, "CONTROL", 0x8, 0, 3};
    Register intclr_{this, "INTCLR", 0xC};
    Register ris_{this, "RIS", 0x10, 0, kReadOnly};
    Register mis_{this, "MIS", 0x14, 0, kReadOnly};
    Register lock_{this, "LOCK", 0xC00};
    Stopwatch watch_;
    DownCounter counter_{~0U, ~0U};
    bool bitten_ = false;
};

} // namespace twoworlds
