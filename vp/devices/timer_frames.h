#pragma once

#include "devices/system_counter.h"

namespace twoworlds {

// The memory-mapped generic timer's CNTCTLBase, which says who may use what of two frames.
class TimerControlFrame : public Peripheral {
  public:
    static constexpr unsigned kFrames = 2;

    explicit TimerControlFrame(const sc_core::sc_module_name& name) : Peripheral(name) {}

  private:
    friend class TimerFrame;

    enum Right : uint8_t { RPCT, RVCT, RFRQ, RVOFF, RWVT, RWPT };

    Refusal judge_world(unsigned frame, bool secure) const;
    Denial deny(uint32_t offset, bool write) const override;

    Register frequency_{this, "CNTFRQ", 0x00};
    Register non_secure_{this, "CNTNSAR", 0x04, 0, 3};
    Register features_{this, "CNTTIDR", 0x08, 0x11, kReadOnly};
    std::array<Register, kFrames> rights_{
        {{this, "CNTACR0", 0x40, 0, 0x3F}, {this, "CNTACR1", 0x44, 0, 0x3F}}};
};

// One CNTBase frame, with a physical timer and no virtual one.
class TimerFrame : public Peripheral {
  public:
    TimerFrame(const sc_core::sc_module_name& name, SystemCount& count,
               const TimerControlFrame& control, unsigned number);

    sc_core::sc_out<bool> irq{"irq"};

  private:
    uint64_t now() const { return count_.value_at(kernel_time()); }
    Denial deny(uint32_t offset, bool write) const override;
    void update() override;
    void on_reset() override { timer_ = {}; }

    const SystemCount& count_;
    const TimerControlFrame& control_frame_;
    unsigned number_;
    CountTimer timer_;
    CountRegisters physical_{this, "CNTPCT", 0x00, count_};
    CountRegisters virtual_{this, "CNTVCT", 0x08, count_};
    Register frequency_{this, "CNTFRQ", 0x10, 0, kReadOnly};
    Register compare_low_{this, "CNTP_CVAL_LO", 0x20};
    Register compare_high_{this, "CNTP_CVAL_HI", 0x24};
    Register remaining_{this, "CNTP_TVAL", 0x28};
    Register control_{this, "CNTP_CTL", 0x2C, 0, 3};
};

} // namespace twoworlds
