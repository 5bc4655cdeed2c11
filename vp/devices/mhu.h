#pragma once

#include "devices/peripheral.h"

namespace twoworlds {

// The SSE-200's message handling unit: four doorbells for each of two cores.
class Mhu : public Peripheral {
  public:
    explicit Mhu(const sc_core::sc_module_name& name) : Peripheral(name) { identify(0x56, 0x0B); }

    sc_core::sc_vector<sc_core::sc_out<bool>> irq{"irq", 2};

  private:
    struct Doorbells {
        Doorbells(Peripheral* owner, const std::string& prefix, uint32_t base)
            : stat(owner, prefix + "STAT", base, 0, kReadOnly),
              set(owner, prefix + "SET", base + 4, 0, 0xF),
              clear(owner, prefix + "CLR", base + 8, 0, 0xF) {
            set.write = [this](uint32_t bits) { stat.value |= bits; };
            clear.write = [this](uint32_t bits) { stat.value &= ~bits; };
        }

        Register stat;
        Register set;
        Register clear;
    };

    void update() override {
        irq[0].write(cpu0_.stat != 0);
        irq[1].write(cpu1_.stat != 0);
    }

    Doorbells cpu0_{this, "CPU0INTR_", 0x00};
    Doorbells cpu1_{this, "CPU1INTR_", 0x10};
};

} // namespace twoworlds
