// What boot firmware sets up between the cores and the devices.
#pragma once

#include <deque>

#include "bus/filter.h"
#include "devices/peripheral.h"

namespace twoworlds::juno {

// A gate that Non-secure accesses pass only while a bit is set, or never.
class Guard : public sc_core::sc_module, private Filter::Policy {
  public:
    explicit Guard(const sc_core::sc_module_name& name,
                   const Peripheral::Register* opener = nullptr, unsigned index = 0)
        : sc_module(name), opener_(opener), index_(index) {}

    Filter filter{"filter", *this};

  private:
    Filter::Verdict judge(uint64_t /*address*/, const Sideband& sideband) const override {
        const char* unit = opener_ != nullptr ? "NIC-400" : "Secure-only port";
        Filter::Verdict verdict{{}, true};
        if (sideband.secure || opener_ == nullptr) {
            const char* rule = sideband.secure ? "it lets every Secure access pass" : kOnlySecure;
            verdict.decide(sideband.secure, Ruling::fixed(unit, rule));
        } else if (has_bit(*opener_, index_)) {
            verdict.consent = opener_->ruling(
                unit, "bit {} is set, so the device is open to the Non-secure world", index_);
        } else {
            verdict.refusal =
                opener_->ruling(unit, "bit {} is clear, so the device is Secure", index_);
        }
        return verdict;
    }
    void record_violation(uint64_t /*address*/, const Sideband& /*sideband*/) override {}

    const Peripheral::Register* opener_;
    unsigned index_;
};

// A NIC-400's security registers. Each does something only if a Guard looks at it.
class Nic400 : public Peripheral {
  public:
    Nic400(const sc_core::sc_module_name& name, unsigned ports) : Peripheral(name) {
        for (unsigned n = 0; n < ports; ++n) {
            security.emplace_back(this, "SECURITY" + std::to_string(n), 8 + 4 * n, 0, 0xFFFF);
        }
    }

    std::deque<Register> security;
};

// A CCI-400's snoop controls. With one cluster there is nobody to snoop.
class Cci400 : public Peripheral {
  public:
    explicit Cci400(const sc_core::sc_module_name& name) : Peripheral(name) {
        identify(0x20, 0x4B, 0xB4);
    }

  private:
    Register status_{this, "STATUS", 0x0C, 0, kReadOnly};
    Register a53_{this, "SNOOP_CTRL3", 0x4000, 0xC000'0000, 3};
    Register a57_{this, "SNOOP_CTRL4", 0x5000, 0xC000'0000, 3};
};

// The system security control block. Its debug enables are only stored.
class SecurityControl : public Peripheral {
  public:
    explicit SecurityControl(const sc_core::sc_module_name& name) : Peripheral(name) {
        set_.write = [this](uint32_t bits) { debug_.value |= bits; };
        clear_.write = [this](uint32_t bits) { debug_.value &= ~bits; };
    }

  private:
    Register debug_{this, "SSC_DBGCFG_STAT", 0x10, 0, kReadOnly};
    Register set_{this, "SSC_DBGCFG_SET", 0x14, 0, 0xFF};
    Register clear_{this, "SSC_DBGCFG_CLR", 0x18, 0, 0xFF};
    Register version_{this, "SSC_VERSION", 0x40, 0x0004'1030, kReadOnly};
};

// A device with no model, but for the one register in which firmware sets its security.
class SecuritySetting : public Peripheral {
  public:
    SecuritySetting(const sc_core::sc_module_name& name, const char* register_name, uint32_t offset)
        : Peripheral(name), setting_(this, register_name, offset) {}

  private:
    Register setting_;
};

} // namespace twoworlds::juno
