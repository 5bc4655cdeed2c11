#include "zynq7000/slcr.h"

#include <utility>

namespace twoworlds::zynq7000 {

namespace {

constexpr uint32_t kSlcrLockKey = 0x767B;
constexpr uint32_t kSlcrUnlockKey = 0xDF0D;

struct ResetLine {
    Slcr::Unit unit;
    Slcr::Offset offset;
    uint32_t bits;
};

constexpr std::array<ResetLine, 11> kResetLines{{
    {Slcr::Unit::Ddr, Slcr::DDR_RST_CTRL, 0x1},
    {Slcr::Unit::Dma, Slcr::DMAC_RST_CTRL, 0x1},
    {Slcr::Unit::Uart0, Slcr::UART_RST_CTRL, 0x5},
    {Slcr::Unit::Uart1, Slcr::UART_RST_CTRL, 0xA},
    {Slcr::Unit::Gem0, Slcr::GEM_RST_CTRL, 0x51},
    {Slcr::Unit::Gem1, Slcr::GEM_RST_CTRL, 0xA2},
    {Slcr::Unit::Gpio, Slcr::GPIO_RST_CTRL, 0x1},
    {Slcr::Unit::Qspi, Slcr::LQSPI_RST_CTRL, 0x3},
    {Slcr::Unit::Ocm, Slcr::OCM_RST_CTRL, 0x1},
    {Slcr::Unit::Fpga, Slcr::FPGA_RST_CTRL, 0xF},
    {Slcr::Unit::CpuPeripherals, Slcr::A9_CPU_RST_CTRL, 0x100},
}};

} // namespace

Slcr::Slcr(const sc_core::sc_module_name& name, uint32_t boot_mode, uint32_t idcode)
    : Peripheral(name) {
    declare_registers();
    declare("BOOT_MODE", BOOT_MODE, field(boot_mode, 4, 0), kReadOnly);
    declare("PSS_IDCODE", PSS_IDCODE, idcode, kReadOnly);
    file_.at(PLL_STATUS).read = [this] { return pll_status(); };
    // Calibration is done as soon as it is enabled.
    file_.at(DDRIOB_DCI_STATUS).read = [this] {
        return bit_if(has_bit(at(DDRIOB_DCI_CTRL), 1), 13);
    };
    for (const bool locks : {true, false}) {
        file_.at(locks ? SLCR_LOCK : SLCR_UNLOCK).write = [this, locks](uint32_t key) {
            if (key == (locks ? kSlcrLockKey : kSlcrUnlockKey)) {
                file_.at(SLCR_LOCKSTA).value = bit_if(locks, 0);
                file_.at(SLCR_LOCKSTA).writer = writer();
            }
        };
    }
    file_.at(PSS_RST_CTRL).write = [this](uint32_t reset) {
        if (reset != 0) {
            on_system_reset();
        }
    };
    file_.at(APU_CTRL).write = [this](uint32_t bits) { write(APU_CTRL, at(APU_CTRL) | bits); };
}

void Slcr::declare(const std::string& name, uint32_t offset, uint32_t reset, uint32_t writable) {
    Register& reg = file_.try_emplace(offset, this, name, offset, reset, writable).first->second;
    reg.write = [this, offset](uint32_t value) { write(offset, value); };
}

Peripheral::Denial Slcr::deny(uint32_t offset, bool write) const {
    const auto refused_by = [this](Offset lock) {
        const char* rule = lock == SCL ? "bit 0 freezes this register until reset"
                                       : "it is locked until 0xDF0D is written to SLCR_UNLOCK";
        return at(lock) != 0 ? Denial{at(lock).ruling("SLCR", rule)} : Denial{};
    };
    if (!write || offset == SLCR_LOCK || offset == SLCR_UNLOCK) {
        return {};
    }
    const bool frozen = at(SCL) != 0 && (offset == SCL || offset == PSS_RST_CTRL ||
                                         offset == APU_CTRL || offset == WDT_CLK_SEL);
    return refused_by(frozen ? SCL : SLCR_LOCKSTA);
}

void Slcr::write(uint32_t offset, uint32_t value) {
    Register& reg = file_.at(offset);
    const uint32_t before = std::exchange(reg.value, value);
    if (value == before) {
        return;
    }
    if (offset >= ARM_PLL_CTRL && offset <= CLK_621_TRUE) {
        if (!on_clock_change()) {
            report_unmodelled();
        }
    } else if (offset >= TZ_OCM_RAM0 && offset <= TZ_DDR_RAM) {
        on_security_change(reg);
    } else if (offset == APU_CTRL) {
        on_apu_control();
    } else if (offset == OCM_CFG) {
        on_ocm_move();
    } else {
        drive_resets(offset, before, value);
    }
}

void Slcr::drive_resets(uint32_t offset, uint32_t before, uint32_t after) {
    for (const ResetLine& line : kResetLines) {
        if (line.offset == offset && ((before & line.bits) != 0) != ((after & line.bits) != 0)) {
            on_unit_reset(line.unit);
        }
    }
    for (unsigned cpu = 0; cpu < 2 && offset == A9_CPU_RST_CTRL; ++cpu) {
        if (has_bit(before ^ after, 4 + cpu)) {
            on_cpu_clock(cpu, cpu_clock_stopped(cpu));
        }
        if (has_bit(before ^ after, cpu)) {
            on_cpu_reset(cpu, cpu_held(cpu));
        }
    }
}

void Slcr::announce_settings() {
    on_clock_change();
    for (const Offset offset : {TZ_OCM_RAM0, TZ_OCM_RAM1, TZ_DDR_RAM}) {
        on_security_change(at(offset));
    }
    on_apu_control();
    on_ocm_move();
}

// A PLL locks at once.
Slcr::Pll Slcr::pll(Offset control) const {
    const uint32_t value = at(control);
    const unsigned multiplier = field(value, 18, 12);
    const bool strapped_off = has_bit(value, 3) && has_bit(at(BOOT_MODE), 4);
    return {multiplier, multiplier != 0 && field(value, 1, 0) == 0 && !strapped_off,
            has_bit(value, 4) || strapped_off};
}

uint32_t Slcr::pll_status() const {
    uint32_t status = 0;
    for (const Offset control : {IO_PLL_CTRL, DDR_PLL_CTRL, ARM_PLL_CTRL}) {
        const Pll state = pll(control);
        status = status << 1 | bit_if(state.locked, 0) | bit_if(state.locked || state.bypassed, 3);
    }
    return status;
}

void Slcr::soft_reset(ResetCause cause) {
    file_.at(REBOOT_STATUS).value |= bit(static_cast<unsigned>(cause));
    for (auto& [offset, reg] : file_) {
        if (offset != SCL && offset != APU_CTRL && offset != REBOOT_STATUS) {
            reg.value = reg.reset;
        }
    }
    announce_settings();
}

void Slcr::leave_as_boot_rom(uint16_t error_code) {
    file_.at(REBOOT_STATUS).value = merge(at(REBOOT_STATUS), error_code, 0xFFFF);
    file_.at(OCM_CFG).value = 0x18; // the last bank high, and the ROM hidden
    announce_settings();
}

void Slcr::leave_as_fsbl(const ClockSettings& clocks) {
    const auto set = [this](uint32_t offset, uint32_t value) {
        file_.at(offset).value = value & file_.at(offset).writable;
    };
    const auto multiplier = [](unsigned value) { return field(value, 6, 0) << 12; };
    const auto divisor = [](unsigned value) { return field(value, 5, 0) << 8; };
    set(ARM_PLL_CTRL, multiplier(clocks.arm_multiplier) | 8);
    set(DDR_PLL_CTRL, multiplier(clocks.ddr_multiplier) | 8);
    set(IO_PLL_CTRL, multiplier(clocks.io_multiplier) | 8);
    set(ARM_CLK_CTRL, divisor(clocks.cpu_divisor) | 0x1F00'0000);
    set(DDR_CLK_CTRL, divisor(clocks.ddr_divisor) << 12 | 0x0C00'0003);
    set(UART_CLK_CTRL, divisor(clocks.uart_divisor) | 2);
    set(LQSPI_CLK_CTRL, divisor(clocks.qspi_divisor) | 1);
    set(PCAP_CLK_CTRL, divisor(clocks.pcap_divisor) | 1);
    set(GEM0_CLK_CTRL, 0x0010'0801); // an eighth of the I/O PLL
    set(FPGA_RST_CTRL, 0);
    set(DDRIOB_DCI_CTRL, 0x823);
    // The rest steer nothing here, but drivers work out their clock rates from them.
    set(0x110, 0x0017'72C0); // the PLLs' loop filters
    set(0x114, 0x001D'B2C0);
    set(0x118, 0x001F'42C0);
    set(0x128, 0x0020'3401); // DCI
    set(0x12C, 0x01EC'044D); // the bus clocks' gates
    set(0x150, 0x0000'1401); // SDIO
    set(0x170, 0x0010'0A00); // the FPGA's four
    set(0x180, 0x0010'0700);
    set(0x190, 0x0010'0500);
    set(0x1A0, 0x0010'1400);
    leave_as_boot_rom();
}

} // namespace twoworlds::zynq7000
