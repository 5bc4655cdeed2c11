#pragma once

#include <array>

#include "base/clock.h"

namespace twoworlds::juno {

// The part of the SCP that switches the cores. One that is to go down does so at its next WFI.
class PowerControl : public sc_core::sc_module {
  public:
    static constexpr unsigned kCores = 4;

    // As SCMI numbers them. A core that sleeps is off until an interrupt comes for it.
    enum class State : uint8_t { Off, On, Sleep };

    struct Switches {
        std::function<void(unsigned core)> power_on;
        std::function<void(unsigned core)> power_off_when_idle;
    };

    PowerControl(const sc_core::sc_module_name& name, Switches switches)
        : sc_module(name), switches_(std::move(switches)) {
        SC_METHOD(update);
        dont_initialize();
        sensitive << changed_;
        for (auto& input : wake) {
            sensitive << input.pos();
        }
    }

    // With every core off.
    void boot() {
        cores_ = {};
        request(0, State::On);
    }

    void request(unsigned n, State state) {
        Core& core = cores_.at(n);
        core.wanted = state;
        if (state != State::On && core.powered && !core.stopping) {
            core.stopping = true;
            switches_.power_off_when_idle(n);
        }
        changed_.notify(sc_core::SC_ZERO_TIME);
    }

    // The answer to power_off_when_idle().
    void powered_off(unsigned n) {
        if (Core& core = cores_.at(n); core.stopping) {
            core.powered = core.stopping = false;
            changed_.notify(sc_core::SC_ZERO_TIME);
        }
    }

    State state(unsigned n) const { return cores_.at(n).powered ? State::On : cores_[n].wanted; }

    sc_core::sc_vector<sc_core::sc_in<bool>> wake{"wake", kCores};

  private:
    SC_HAS_PROCESS(PowerControl);

    struct Core {
        State wanted = State::Off;
        bool powered = false;
        bool stopping = false; // which nothing calls off: a core that is wanted again restarts
    };

    void update() {
        for (unsigned n = 0; n < kCores; ++n) {
            Core& core = cores_[n];
            if (!core.powered &&
                (core.wanted == State::On || (core.wanted == State::Sleep && wake[n].read()))) {
                core = {State::On, true};
                switches_.power_on(n);
            }
        }
    }

    Switches switches_;
    std::array<Core, kCores> cores_;
    sc_core::sc_event changed_;
};

} // namespace twoworlds::juno
