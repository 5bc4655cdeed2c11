#pragma once

#include "base/down_counter.h"
#include "devices/prescaler.h"
#include "devices/scu.h"

namespace twoworlds {

// The private timers (offset 0) and watchdogs (offset 0x20) of a Cortex-A9 MPCore. They share one
// address, where each CPU finds its own.
class A9PrivateTimers : public Peripheral {
  public:
    A9PrivateTimers(const sc_core::sc_module_name& name, Clock& clock, const Scu& scu);

    // One of each for each CPU.
    sc_core::sc_vector<sc_core::sc_out<bool>> timer_irq;
    sc_core::sc_vector<sc_core::sc_out<bool>> watchdog_irq;
    // Stays high until the watchdog is reloaded, disarmed or reset, or its flag is cleared.
    sc_core::sc_vector<sc_core::sc_out<bool>> reset_request;

  private:
    // A timer is a watchdog that cannot enter watchdog mode.
    struct Counter {
        explicit Counter(const Clock& clock) : prescaler(clock) {}

        bool guards() const { return has_bit(control, 3); }
        bool reloads() const { return has_bit(control, 1) && !guards(); }
        bool running() const { return has_bit(control, 0) && (count.value != 0 || reloads()); }
        bool interrupts() const { return has_bit(control, 2); }
        uint32_t divisor() const { return field(control, 15, 8) + 1; }
        void set(uint32_t value);
        void catch_up();
        Tick next_output() const;

        Prescaler prescaler;
        DownCounter count;
        uint32_t control = 0;
        bool event = false;
        bool bitten = false;
        bool half_disarmed = false;
    };

    // The four registers that both kinds have, and each CPU's counter behind them.
    struct Bank {
        Bank(A9PrivateTimers* owner, const std::string& prefix, uint32_t base, uint32_t modes);

        Counter& own() { return counters[owner->requester().master]; }
        Counter& written();

        A9PrivateTimers* owner;
        std::vector<Counter> counters;
        Register load;
        Register counter;
        Register control;
        Register status;
    };

    void disarm(uint32_t key);

    Denial deny(uint32_t offset, bool write) const override;
    void catch_up() override;
    void update() override;
    void on_reset() override;

    const Clock& clock_;
    const Scu& scu_;
    Bank timers_{this, "TIMER_", 0x00, 0x7};
    Bank watchdogs_{this, "WATCHDOG_", 0x20, 0xF};
    Register reset_status_{this, "WATCHDOG_RESET_STATUS", 0x30, 0, 1};
    Register disable_{this, "WATCHDOG_DISABLE", 0x34};
};

} // namespace twoworlds
