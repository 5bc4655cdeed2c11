#pragma once

#include "base/bits.h"
#include "base/down_counter.h"

namespace twoworlds::m33 {

// One world's system timer. It counts the core's cycles; there is no reference clock.
class SysTickTimer {
  public:
    static constexpr uint64_t kStopped = ~0ULL;

    // Returns whether it requests its exception.
    bool advance_to(uint64_t cycle) {
        const uint64_t steps = cycle > cycle_ ? cycle - cycle_ : 0;
        cycle_ += steps;
        if (!running() || counter_.advance(steps) == 0) {
            return false;
        }
        counted_ = true;
        return interrupts_;
    }

    uint64_t next_interrupt() const {
        return running() && interrupts_ ? cycle_ + counter_.steps_to_zero() : kStopped;
    }

    uint32_t read(uint32_t offset) {
        switch (offset) {
        case CSR: {
            const uint32_t csr =
                bit_if(enabled_, 0) | bit_if(interrupts_, 1) | bit(2) | bit_if(counted_, 16);
            counted_ = false;
            return csr;
        }
        case RVR:
            return counter_.reload;
        case CVR:
            return counter_.value;
        default:
            return bit(31) | bit(30); // CALIB: no reference clock, no exact count
        }
    }

    void write(uint32_t offset, uint32_t value) {
        if (offset == CSR) {
            enabled_ = has_bit(value, 0);
            interrupts_ = has_bit(value, 1);
        } else if (offset == RVR) {
            counter_.reload = field(value, 23, 0);
        } else if (offset == CVR) {
            counter_.value = 0;
            counted_ = false;
        }
    }

  private:
    enum : uint8_t { CSR = 0, RVR = 4, CVR = 8 };

    bool running() const { return enabled_ && (counter_.value != 0 || counter_.reload != 0); }

    DownCounter counter_;
    uint64_t cycle_ = 0;
    bool enabled_ = false;
    bool interrupts_ = false;
    bool counted_ = false;
};

} // namespace twoworlds::m33
