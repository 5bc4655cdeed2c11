#pragma once

#include <array>
#include <cstdint>

#include "bus/port.h"

namespace twoworlds {

// The reservations of all cores. They name words of the host's memory, so aliases cannot fool them.
class ExclusiveMonitor {
  public:
    void reserve(unsigned core, const uint8_t* byte) {
        reserved_[core] = word_of(byte);
        holders_ |= 1U << core;
    }

    void clear(unsigned core) { holders_ &= ~(1U << core); }

    bool holds(unsigned core) const { return ((holders_ >> core) & 1) != 0; }

    void on_store(unsigned writer, const uint8_t* byte) {
        for (unsigned others = holders_ & ~(1U << writer); others != 0; others &= others - 1) {
            const unsigned core = __builtin_ctz(others);
            if (reserved_[core] == word_of(byte)) {
                clear(core);
            }
        }
    }

    // Whether a store among these bytes could clear a reservation.
    bool watches(unsigned writer, const uint8_t* first, unsigned size) const {
        for (unsigned others = holders_ & ~(1U << writer); others != 0; others &= others - 1) {
            if (reserved_[__builtin_ctz(others)] - word_of(first) <= size / 4) {
                return true;
            }
        }
        return false;
    }

  private:
    static uintptr_t word_of(const uint8_t* byte) { return reinterpret_cast<uintptr_t>(byte) / 4; }

    std::array<uintptr_t, kMaxMasters> reserved_{};
    unsigned holders_ = 0;
};

} // namespace twoworlds
