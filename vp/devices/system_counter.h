#pragma once

#include "base/system_count.h"
#include "devices/peripheral.h"

namespace twoworlds {

// The two registers of a frame that show the system count.
struct CountRegisters {
    CountRegisters(Peripheral* owner, const std::string& name, uint32_t offset,
                   const SystemCount& count, uint32_t writable = Peripheral::kReadOnly)
        : low(owner, name + "_LO", offset, 0, writable),
          high(owner, name + "_HI", offset + 4, 0, writable) {
        low.read = [&count] { return static_cast<uint32_t>(count.value_at(kernel_time())); };
        high.read = [&count] { return static_cast<uint32_t>(count.value_at(kernel_time()) >> 32); };
    }

    Peripheral::Register low;
    Peripheral::Register high;
};

// The system counter's CNTReadBase.
class CounterReadFrame : public Peripheral {
  public:
    CounterReadFrame(const sc_core::sc_module_name& name, const SystemCount& count)
        : Peripheral(name), value_(this, "CNTCV", 0, count) {}

  private:
    CountRegisters value_;
};

// Its CNTControlBase, with one frequency. It counts from reset, as a power controller leaves it.
class CounterControlFrame : public Peripheral {
  public:
    CounterControlFrame(const sc_core::sc_module_name& name, SystemCount& count, uint32_t hertz)
        : Peripheral(name), count_(count), value_(this, "CNTCV", 0x08, count, ~0U),
          frequency_(this, "CNTFID0", 0x20, hertz, kReadOnly) {
        control_.write = [this](uint32_t value) {
            control_.value = value;
            set(value_.high.peek(), value_.low.peek());
        };
        value_.low.write = [this](uint32_t low) { set(value_.high.peek(), low); };
        value_.high.write = [this](uint32_t high) { set(high, value_.low.peek()); };
    }

  private:
    void set(uint64_t high, uint32_t low) {
        count_.set(kernel_time(), high << 32 | low, has_bit(control_, 0));
    }
    void start_of_simulation() override { on_reset(); }
    void on_reset() override { set(0, 0); }

    SystemCount& count_;
    Register control_{this, "CNTCR", 0x00, 1, 3};
    Register status_{this, "CNTSR", 0x04, 0, kReadOnly};
    CountRegisters value_;
    Register frequency_;
    Register end_of_frequencies_{this, "CNTFID1", 0x24, 0, kReadOnly};
};

} // namespace twoworlds
