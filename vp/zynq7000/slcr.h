#pragma once

#include "devices/peripheral.h"

namespace twoworlds::zynq7000 {

// The multipliers and divisors that an FSBL programs. The defaults are the ZYBO's.
struct ClockSettings {
    unsigned arm_multiplier = 26; // multipliers are 1 to 127
    unsigned ddr_multiplier = 21;
    unsigned io_multiplier = 20;
    unsigned cpu_divisor = 2;   // of the ARM PLL; divisors are 1 to 63
    unsigned ddr_divisor = 2;   // of the DDR PLL
    unsigned uart_divisor = 10; // this and the rest, of the I/O PLL
    unsigned qspi_divisor = 5;
    unsigned pcap_divisor = 5;
};

// The system-level control registers. They hold the settings; ClockTree, TrustZone, AddressMap and
// the board act on them. reset() is the power-on reset.
class Slcr : public Peripheral {
  public:
    enum Offset : uint16_t {
        SCL = 0x000,
        SLCR_LOCK = 0x004,
        SLCR_UNLOCK = 0x008,
        SLCR_LOCKSTA = 0x00C,
        ARM_PLL_CTRL = 0x100,
        DDR_PLL_CTRL = 0x104,
        IO_PLL_CTRL = 0x108,
        PLL_STATUS = 0x10C,
        ARM_CLK_CTRL = 0x120,
        DDR_CLK_CTRL = 0x124,
        GEM0_CLK_CTRL = 0x140,
        GEM1_CLK_CTRL = 0x144,
        LQSPI_CLK_CTRL = 0x14C,
        UART_CLK_CTRL = 0x154,
        PCAP_CLK_CTRL = 0x168,
        CLK_621_TRUE = 0x1C4,
        PSS_RST_CTRL = 0x200,
        DDR_RST_CTRL = 0x204,
        DMAC_RST_CTRL = 0x20C,
        GEM_RST_CTRL = 0x214,
        UART_RST_CTRL = 0x228,
        GPIO_RST_CTRL = 0x22C,
        LQSPI_RST_CTRL = 0x230,
        OCM_RST_CTRL = 0x238,
        FPGA_RST_CTRL = 0x240,
        A9_CPU_RST_CTRL = 0x244,
        RS_AWDT_CTRL = 0x24C,
        REBOOT_STATUS = 0x258,
        BOOT_MODE = 0x25C,
        APU_CTRL = 0x300,
        WDT_CLK_SEL = 0x304,
        TZ_OCM_RAM0 = 0x400,
        TZ_OCM_RAM1 = 0x404,
        TZ_DDR_RAM = 0x430,
        TZ_DMA_NS = 0x440,
        TZ_DMA_IRQ_NS = 0x444,
        TZ_DMA_PERIPH_NS = 0x448,
        TZ_GEM = 0x450,
        PSS_IDCODE = 0x530,
        OCM_CFG = 0x910,
        DDRIOB_DCI_CTRL = 0xB70,
        DDRIOB_DCI_STATUS = 0xB74,
    };

    // Each is its bit of REBOOT_STATUS.
    enum class ResetCause : uint8_t {
        SystemWatchdog = 16,
        Cpu0Watchdog = 17,
        Cpu1Watchdog = 18,
        Software = 19,
        Debugger = 20,
        Pin = 21,
    };

    enum class Unit : uint8_t {
        Ddr,
        Dma,
        Uart0,
        Uart1,
        Gem0,
        Gem1,
        Gpio,
        Qspi,
        Ocm,
        Fpga,
        CpuPeripherals
    };

    struct Pll {
        unsigned multiplier;
        bool locked;
        bool bypassed;
    };

    static constexpr uint32_t kZ7010 = 0x1372'2093;

    // `boot_mode` is the strapping pins, as BOOT_MODE shows them.
    Slcr(const sc_core::sc_module_name& name, uint32_t boot_mode, uint32_t idcode = kZ7010);

    // Keeps SCL, APU_CTRL and REBOOT_STATUS, and adds the cause to the last.
    void soft_reset(ResetCause cause);
    void leave_as_boot_rom(uint16_t error_code = 0);
    // Includes what the boot ROM leaves. The registers stay locked.
    void leave_as_fsbl(const ClockSettings& clocks = {});

    const Register& at(Offset offset) const { return file_.at(offset); }
    Pll pll(Offset control) const;
    bool cpu_held(unsigned cpu) const { return has_bit(at(A9_CPU_RST_CTRL), cpu); }
    bool cpu_clock_stopped(unsigned cpu) const { return has_bit(at(A9_CPU_RST_CTRL), 4 + cpu); }
    bool cp15_disabled(unsigned cpu) const { return has_bit(at(APU_CTRL), cpu); }
    bool configuration_disabled() const { return has_bit(at(APU_CTRL), 2); }
    bool watchdog_resets_cpu_only(unsigned cpu) const { return has_bit(at(RS_AWDT_CTRL), cpu); }

    // These four are called inside the write that asks for them, and never by a reset.
    std::function<void()> on_system_reset = [] {};
    std::function<void(unsigned cpu, bool held)> on_cpu_reset = [](unsigned, bool) {};
    std::function<void(unsigned cpu, bool stopped)> on_cpu_clock = [](unsigned, bool) {};
    // When the unit's reset is asserted, and again when it is released.
    std::function<void(Unit)> on_unit_reset = [](Unit) {};

    // These are called after a change, whether by a write, a reset or leave_as_*().
    std::function<void()> on_apu_control = [] {};
    std::function<void()> on_ocm_move = [] {};
    std::function<void(const Register&)> on_security_change = [](const Register&) {};
    // Returns false if the rates that were asked for have no model.
    std::function<bool()> on_clock_change = [] { return true; };

  private:
    void declare(const std::string& name, uint32_t offset, uint32_t reset, uint32_t writable);
    void declare_registers();
    void write(uint32_t offset, uint32_t value);
    void drive_resets(uint32_t offset, uint32_t before, uint32_t after);
    void announce_settings();
    uint32_t pll_status() const;
    Denial deny(uint32_t offset, bool write) const override;
    void on_reset() override { announce_settings(); }

    std::map<uint32_t, Register> file_;
};

} // namespace twoworlds::zynq7000
