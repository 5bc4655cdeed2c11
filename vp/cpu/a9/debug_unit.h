#pragma once

#include "cpu/a9/state.h"

namespace twoworlds::a9 {

// Breakpoints and watchpoints as software sets them through CP14, in monitor debug-mode.
class DebugUnit {
  public:
    enum Entry : uint8_t { BREAKPOINT = 1, BKPT_INSTRUCTION = 3, WATCHPOINT = 10 };

    // Registers have the numbers that the architecture gives them. Unknown ones read as zero.
    static bool for_user(unsigned number, bool write) {
        return !write && (number == 0 || number == 1);
    }
    uint32_t read(unsigned number) const;
    void write(unsigned number, uint32_t value);

    void reset();
    // The chip's DBGEN and SPIDEN: whether anything matches, and whether in the Secure world too.
    void authorise(bool enabled, bool secure);

    bool armed() const { return armed_ && enabled_; }
    bool breaks(uint32_t pc, const State& state) const;
    bool watches(uint32_t address, unsigned size, bool write, bool privileged,
                 const State& state) const;
    void entered(Entry why) { status_ = merge(status_, why << 2, 0x3C); }

  private:
    struct Point {
        uint32_t value = 0;
        uint32_t control = 0;
    };

    bool applies(const Point& point, bool privileged, const State& state) const;
    uint32_t* point_register(unsigned number);

    std::array<Point, 6> breakpoints_{};
    std::array<Point, 4> watchpoints_{};
    uint32_t status_ = 0;
    bool armed_ = false;
    bool enabled_ = true;
    bool secure_enabled_ = true;
};

} // namespace twoworlds::a9
