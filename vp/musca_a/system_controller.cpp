#include "musca_a/system_controller.h"

#include <utility>

namespace twoworlds::musca_a {

SystemController::SystemController(const sc_core::sc_module_name& name, const Config& config,
                                   Clock& fast, Clock& system)
    : Peripheral(name), config_(config), fast_(fast), system_(system) {
    identify(0x54, 0x1B);
    for (unsigned bank = 0; bank < 4; ++bank) {
        pdcm_banks_.emplace_back(this, "PDCM_PD_SRAM" + std::to_string(bank) + "_SENSE",
                                 0x20C + 4 * bank);
    }
    const auto locked = [this] { return has_bit(scsecctrl_, 2); };
    secdbgset_.write = [this, locked](uint32_t bits) { secdbgstat_.value |= locked() ? 0 : bits; };
    secdbgclr_.write = [this, locked](uint32_t bits) {
        secdbgstat_.value &= locked() ? ~0U : ~bits;
    };
    for (Register* reg : {&scsecctrl_, &initsvtor0_, &initsvtor1_}) {
        reg->write = [reg, locked](uint32_t value) { reg->value = locked() ? reg->value : value; };
    }
    for (Register* divider : {&fclk_div_, &sysclk_div_}) {
        divider->read = [divider] { return divider->value | divider->value << 16; };
        divider->write = [this, divider](uint32_t value) {
            divider->value = value;
            set_clocks();
        };
    }
    reset_syndrome_.write = [this](uint32_t keep) { reset_syndrome_.value &= keep; };
    swreset_.write = [this](uint32_t value) {
        if (has_bit(value, SOFTWARE)) {
            request_reset(SOFTWARE);
        }
    };
    cpuwait_.write = [this](uint32_t held) {
        release(std::exchange(cpuwait_.value, held) & ~held);
    };
    for (auto* inputs : {&watchdog_reset, &watchdog_nmi}) {
        for (auto& input : *inputs) {
            update_on(input);
        }
    }
    set_clocks();
}

void SystemController::boot() {
    running_ = 0;
    release(~cpuwait_);
}

// CPUWAIT only delays a start: it cannot stop or restart a core.
void SystemController::release(uint32_t cores) {
    for (unsigned core = 0; core < 2; ++core) {
        if (has_bit(cores & ~running_, core)) {
            start_core(core, core == 0 ? initsvtor0_ : initsvtor1_);
        }
    }
    running_ |= cores;
}

void SystemController::set_clocks() {
    const uint64_t fast = fclk_div_.value + 1;
    const auto period = [&](uint64_t divider) {
        return (kSecond * divider + config_.main_hertz / 2) / config_.main_hertz;
    };
    fast_.set_period(kernel_time(), period(fast));
    system_.set_period(kernel_time(), period(fast) * (sysclk_div_.value + 1));
}

void SystemController::request_reset(unsigned cause) {
    const uint32_t masked = reset_mask_.writable & ~reset_mask_;
    reset_causes_ |= bit(cause) & ~masked;
    if (reset_causes_ != 0) {
        request_update();
    }
}

void SystemController::update() {
    const bool barking = watchdog_nmi[0].read() || watchdog_nmi[1].read();
    bool biting = false;
    for (unsigned n = 0; n < watchdog_reset.size(); ++n) {
        biting = biting || watchdog_reset[n].read();
        if (watchdog_reset[n].read() && !lingering_) {
            request_reset(NON_SECURE_WATCHDOG + n);
        }
    }
    lingering_ = (lingering_ || reset_causes_ != 0) && (barking || biting);
    if (reset_causes_ != 0) {
        const uint32_t syndrome = reset_syndrome_ | std::exchange(reset_causes_, 0);
        const uint32_t retained = gretreg_;
        reset_system();
        reset_syndrome_.value = syndrome;
        gretreg_.value = retained;
        boot();
    }
    for (unsigned core = 0; core < 2; ++core) {
        nmi[core].write(barking && !lingering_ && has_bit(nmi_enable_, core));
    }
}

} // namespace twoworlds::musca_a
