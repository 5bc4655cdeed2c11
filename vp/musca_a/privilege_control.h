#pragma once

#include <deque>

#include "bus/filter.h"
#include "cpu/m33/protection.h"
#include "devices/peripheral.h"

namespace twoworlds::musca_a {

// The Secure privilege control block, with its Non-secure counterpart. It steers the peripheral
// protection controllers (PPCs) and the IDAU, and gathers the MPCs' interrupts.
class PrivilegeControl : public Peripheral, public m33::Idau {
  public:
    explicit PrivilegeControl(const sc_core::sc_module_name& name);

    // The policy of one port of a PPC, named as in its registers: "APB0", "APB1", "AHBEXP0", ...
    Filter::Policy& port(const std::string& ppc, unsigned number);
    Region lookup(uint32_t address) const override;

    Peripheral non_secure{"non_secure"};
    sc_core::sc_vector<sc_core::sc_in<bool>> mpc_status{"mpc_status", 32}; // as in SECMPCINTSTATUS
    sc_core::sc_out<bool> mpc_irq{"mpc_irq"};
    sc_core::sc_out<bool> ppc_irq{"ppc_irq"};
    std::function<void()> on_attribution_change = [] {};

  private:
    struct Ppc {
        Ppc(PrivilegeControl& owner, const std::string& bus, const std::string& unit,
            uint32_t offset, unsigned status_bit);

        std::string name;
        unsigned status_bit;
        Register non_secure;
        Register secure_unprivileged;
        Register non_secure_unprivileged;
    };

    struct Port : Filter::Policy {
        Port(PrivilegeControl& owner, const Ppc& ppc, unsigned number)
            : owner(owner), ppc(ppc), number(number) {}
        Filter::Verdict judge(uint64_t address, const Sideband& sideband) const override;
        void record_violation(uint64_t address, const Sideband& sideband) override;

        PrivilegeControl& owner;
        const Ppc& ppc;
        unsigned number;
    };

    void update() override;
    void on_reset() override;

    Register spcsecctrl_{this, "SPCSECCTRL", 0x00, 0, 1};
    Register buswait_{this, "BUSWAIT", 0x04, 0, 1};
    Register secrespcfg_{this, "SECRESPCFG", 0x10, 0, 1};
    Register nsccfg_{this, "NSCCFG", 0x14, 0, 3};
    Register mpc_status_{this, "SECMPCINTSTATUS", 0x1C, 0, kReadOnly};
    Register ppc_status_{this, "SECPPCINTSTAT", 0x20, 0, kReadOnly};
    Register ppc_clear_{this, "SECPPCINTCLR", 0x24};
    Register ppc_enable_{this, "SECPPCINTEN", 0x28, 0, 0x00F0'00F3};
    // Nothing on this chip raises these.
    Register msc_status_{this, "SECMSCINTSTAT", 0x30, 0, kReadOnly};
    Register msc_clear_{this, "SECMSCINTCLR", 0x34, 0, kReadOnly};
    Register msc_enable_{this, "SECMSCINTEN", 0x38};
    Register bridge_status_{this, "BRGINTSTAT", 0x40, 0, kReadOnly};
    Register bridge_clear_{this, "BRGINTCLR", 0x44, 0, kReadOnly};
    Register bridge_enable_{this, "BRGINTEN", 0x48};
    Register nsmscexp_{this, "NSMSCEXP", 0xD0};
    std::deque<Ppc> ppcs_;
    std::deque<Port> ports_;
};

} // namespace twoworlds::musca_a
