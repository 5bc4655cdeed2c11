#pragma once

#include <deque>

#include "bus/filter.h"
#include "zynq7000/slcr.h"

namespace twoworlds::zynq7000 {

// Decides what the Non-secure world may reach, from the SLCR (through its on_security_change) and
// from the security registers of the two interconnects. The Secure world may reach everything.
class TrustZone {
  public:
    enum class Target : uint8_t {
        // In the order of their bits in security6_apb_slaves.
        Can0,
        Can1,
        QspiRegisters,
        Gpio,
        I2c0,
        I2c1,
        Uart0,
        Uart1,
        Spi0,
        Spi1,
        SmcRegisters,
        Gem0,
        Gem1,
        Usb0,
        Usb1,

        Sdio0,
        Sdio1,
        QspiMemory,
        SmcMemory,
        FpgaGp0,
        FpgaGp1,
        Ttc1,
        Ddr,
        Ocm,
        // The SLCR, TTC0, the system watchdog, the DDR and OCM controllers, devcfg, the eFuses, the
        // DMA engine's Secure view, and the two blocks below.
        AlwaysSecure,
    };

    // What the DMA engine samples as it leaves reset. A set bit is Non-secure.
    struct DmaSecurity {
        bool manager;
        uint32_t interrupts;
        uint32_t peripherals;
    };

    explicit TrustZone(Slcr& slcr);
    TrustZone(const TrustZone&) = delete;
    TrustZone& operator=(const TrustZone&) = delete;

    // A new filter to put in front of a target, which loses its DMI whenever its rule changes.
    Filter& guard(const std::string& name, Target target);
    DmaSecurity dma_security() const;
    // Of both blocks. The SLCR has its own.
    void reset();

    Peripheral io_security{"io_security"};     // at E0200000
    Peripheral main_security{"main_security"}; // at F8900000

  private:
    using Register = Peripheral::Register;

    // Either the bits of `mask` open the whole target, or each page of it has a bit, counted
    // through the registers. With no register it stays Secure.
    struct Rule : Filter::Policy {
        Rule() = default;
        Rule(const Register& reg, uint32_t mask) : unit("TZPC"), registers{&reg}, mask(mask) {}
        Rule(const char* unit, std::vector<const Register*> registers, uint64_t page_size)
            : unit(unit), registers(std::move(registers)), page_size(page_size) {}

        Filter::Verdict judge(uint64_t address, const Sideband& sideband) const override;
        Filter::Verdict judge_page(uint64_t address) const;
        Filter::Verdict verdict(bool open, const Register& reg, unsigned index) const;
        const char* in_words(bool open) const;
        void record_violation(uint64_t /*address*/, const Sideband& /*sideband*/) override {}

        const char* unit = "Secure-only port";
        std::vector<const Register*> registers;
        uint32_t mask = 0;
        uint64_t page_size = 0;
    };

    struct Guard {
        Guard(const std::string& name, Rule rule)
            : rule(std::move(rule)), filter(name.c_str(), this->rule) {}

        Rule rule;
        Filter filter;
    };

    Rule rule_for(Target target) const;
    void changed(const Register& reg);
    static void invalidate(Filter& filter);

    const Slcr& slcr_;
    Register sdio0_{&io_security, "security2_sdio0", 0x08, 0, 1};
    Register sdio1_{&io_security, "security3_sdio1", 0x0C, 0, 1};
    Register qspi_{&io_security, "security4_qspi", 0x10, 0, 1};
    Register miou_{&io_security, "security5_miou", 0x14, 0, 1};
    Register apb_slaves_{&io_security, "security6_apb_slaves", 0x18, 0, 0x7FFF};
    Register smc_{&io_security, "security7_smc", 0x1C, 0, 1};
    Register gp0_{&main_security, "security_fssw_s0", 0x1C, 0, 1};
    Register gp1_{&main_security, "security_fssw_s1", 0x20, 0, 1};
    Register apb_{&main_security, "security_apb", 0x28, 0, 0x3F};
    std::deque<Guard> guards_;
};

} // namespace twoworlds::zynq7000
