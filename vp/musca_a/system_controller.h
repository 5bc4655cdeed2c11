#pragma once

#include <deque>

#include "devices/peripheral.h"

namespace twoworlds::musca_a {

// The SSE-200's system control block: clock dividers, resets, and the start of each core.
class SystemController : public Peripheral {
  public:
    // Bits of RESET_SYNDROME.
    enum Cause : uint8_t {
        NON_SECURE_WATCHDOG = 1,
        SECURE_WATCHDOG = 2,
        SLOW_WATCHDOG = 3,
        CPU0_REQUEST = 4,
        SOFTWARE = 9,
    };

    struct Config {
        uint64_t main_hertz;
        unsigned fast_divider;
        unsigned system_divider;
        uint32_t boot_vector;
    };

    // It sets the periods of both clocks.
    SystemController(const sc_core::sc_module_name& name, const Config& config, Clock& fast,
                     Clock& system);

    void request_reset(unsigned cause);
    // Starts the cores that CPUWAIT does not hold.
    void boot();

    // In the order of their causes.
    sc_core::sc_vector<sc_core::sc_in<bool>> watchdog_reset{"watchdog_reset", 3};
    sc_core::sc_vector<sc_core::sc_in<bool>> watchdog_nmi{"watchdog_nmi", 2};
    sc_core::sc_vector<sc_core::sc_out<bool>> nmi{"nmi", 2};
    std::function<void(unsigned core, uint32_t vector_table)> start_core = [](unsigned, uint32_t) {
    };
    // Resets the rest of the chip, and this block with it.
    std::function<void()> reset_system = [] {};

  private:
    void release(uint32_t cores);
    void set_clocks();
    void update() override;
    void on_reset() override { set_clocks(); }

    Config config_;
    Clock& fast_;
    Clock& system_;
    uint32_t reset_causes_ = 0; // of a reset that is yet to happen
    uint32_t running_ = 0;
    bool lingering_ = false; // the watchdogs' outputs fall a few deltas after a reset

    Register secdbgstat_{this, "SECDBGSTAT", 0x000, 0, kReadOnly};
    Register secdbgset_{this, "SECDBGSET", 0x004, 0, 0xFF};
    Register secdbgclr_{this, "SECDBGCLR", 0x008, 0, 0xFF};
    Register scsecctrl_{this, "SCSECCTRL", 0x00C};
    Register fclk_div_{this, "FCLK_DIV", 0x010, config_.fast_divider - 1, 0x1F};
    Register sysclk_div_{this, "SYSCLK_DIV", 0x014, config_.system_divider - 1, 0x1F};
    Register clock_force_{this, "CLOCK_FORCE", 0x018, 0, 0x1FF};
    Register reset_syndrome_{this, "RESET_SYNDROME", 0x100, 1, 0x3FF};
    Register reset_mask_{this, "RESET_MASK", 0x104, 0x30, 0x32};
    Register swreset_{this, "SWRESET", 0x108};
    Register gretreg_{this, "GRETREG", 0x10C, 0, 0xFFFF};
    Register initsvtor0_{this, "INITSVTOR0", 0x110, config_.boot_vector, ~0x7FU};
    Register initsvtor1_{this, "INITSVTOR1", 0x114, config_.boot_vector, ~0x7FU};
    Register cpuwait_{this, "CPUWAIT", 0x118, 2, 3};
    Register nmi_enable_{this, "NMI_ENABLE", 0x11C, 1, 0x3'0003};
    Register wicctrl_{this, "WICCTRL", 0x120};
    Register ewctrl_{this, "EWCTRL", 0x124};
    Register pdcm_system_{this, "PDCM_PD_SYS_SENSE", 0x200, 0x7F};
    std::deque<Register> pdcm_banks_;
};

} // namespace twoworlds::musca_a
