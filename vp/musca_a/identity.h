#pragma once

#include "devices/peripheral.h"

namespace twoworlds::musca_a {

class SystemInformation : public Peripheral {
  public:
    explicit SystemInformation(const sc_core::sc_module_name& name) : Peripheral(name) {
        identify(0x58, 0x0B);
    }

  private:
    Register version_{this, "SYS_VERSION", 0x0, 0x2204'1743, kReadOnly};
    Register config_{this, "SYS_CONFIG", 0x4, 0x2230'04F4, kReadOnly};
};

class CpuIdentity : public Peripheral {
  public:
    CpuIdentity(const sc_core::sc_module_name& name, unsigned core)
        : Peripheral(name), cpuid_(this, "CPUID", 0x0, core, kReadOnly) {
        identify(0x58, 0x0B);
    }

  private:
    Register cpuid_;
};

} // namespace twoworlds::musca_a
