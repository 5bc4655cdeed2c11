#include "cpu/m33/core.h"

namespace twoworlds::m33 {

namespace {

// Secure code adds NON_SECURE to reach the other world's.
enum Special : uint8_t {
    LAST_STATUS = 7,
    MSP = 8,
    PSP = 9,
    MSPLIM = 10,
    PSPLIM = 11,
    PRIMASK = 16,
    BASEPRI = 17,
    BASEPRI_MAX = 18,
    FAULTMASK = 19,
    CONTROL = 20,
    CURRENT_SP = 24,
    NON_SECURE = 0x80,
};

} // namespace

uint32_t Core::control(bool secure) const {
    const Bank& bank = state_.bank(secure);
    return bit_if(bank.npriv, 0) | bit_if(bank.spsel, 1) | bit_if(state_.fpca, 2) |
           bit_if(secure && state_.sfpa, 3);
}

uint32_t Core::read_special(unsigned number) {
    if (number <= LAST_STATUS) {
        return (has_bit(number, 2) ? 0 : engine_apsr(engine_)) |
               (has_bit(number, 0) && mode_.privileged ? state_.ipsr : 0);
    }
    const bool alias = (number & NON_SECURE) != 0;
    const bool secure = state_.secure && !alias;
    number &= ~NON_SECURE;
    if ((alias && !state_.secure) || (!mode_.privileged && number != CONTROL)) {
        return 0;
    }
    const Bank& bank = state_.bank(secure);
    switch (number) {
    case MSP:
    case PSP:
        return stack_pointer(secure, number - MSP);
    case MSPLIM:
    case PSPLIM:
        return bank.sp_limit[number - MSPLIM];
    case PRIMASK:
        return bit_if(bank.primask, 0);
    case BASEPRI:
    case BASEPRI_MAX:
        return bank.basepri;
    case FAULTMASK:
        return bit_if(bank.faultmask, 0);
    case CONTROL:
        return control(secure);
    case CURRENT_SP:
        return alias ? stack_pointer(false, state_.stack(false)) : 0;
    default:
        return 0;
    }
}

void Core::write_special(unsigned number, uint32_t value, unsigned mask) {
    if (number <= LAST_STATUS) {
        const uint32_t flags = has_bit(mask, 1) ? 0xF800'0000 : 0;
        const uint32_t ge = has_bit(mask, 0) && config_.dsp ? 0x000F'0000 : 0;
        engine_set_apsr(engine_, value, has_bit(number, 2) ? 0 : flags | ge);
        return;
    }
    const bool alias = (number & NON_SECURE) != 0;
    const bool secure = state_.secure && !alias;
    number &= ~NON_SECURE;
    if (number == CONTROL && secure && config_.fpu) {
        state_.sfpa = has_bit(value, 3); // even without privilege
    }
    if ((alias && !state_.secure) || !mode_.privileged) {
        return;
    }
    Bank& bank = state_.bank(secure);
    const uint32_t priority = value & config_.priority_mask();
    switch (number) {
    case MSP:
    case PSP:
        stack_pointer(secure, number - MSP) = value & ~3U;
        break;
    case MSPLIM:
    case PSPLIM:
        bank.sp_limit[number - MSPLIM] = value & ~7U;
        break;
    case PRIMASK:
        bank.primask = has_bit(value, 0);
        break;
    case BASEPRI:
        bank.basepri = priority;
        break;
    case BASEPRI_MAX:
        if (priority != 0 && (bank.basepri == 0 || priority < bank.basepri)) {
            bank.basepri = priority;
        }
        break;
    case FAULTMASK:
        set_faultmask(secure, has_bit(value, 0));
        break;
    case CONTROL:
        write_control(secure, value);
        break;
    case CURRENT_SP:
        if (alias && value < state_.stack_limit(false, state_.stack(false))) {
            usage_fault(cfsr::STKOF, true);
            retry();
        }
        if (alias) {
            stack_pointer(false, state_.stack(false)) = value & ~3U;
        }
        break;
    default:
        break;
    }
    refresh();
}

void Core::write_control(bool secure, uint32_t value) {
    Bank& bank = state_.bank(secure);
    bank.npriv = has_bit(value, 0);
    if (secure == state_.secure) {
        switch_context(secure, state_.ipsr, has_bit(value, 1));
    } else {
        bank.spsel = has_bit(value, 1);
    }
    if (config_.fpu && (secure || has_bit(state_.nsacr, 10))) {
        state_.fpca = has_bit(value, 2);
    }
}

// A HardFault or NMI handler cannot set it.
void Core::set_faultmask(bool secure, bool value) {
    Bank& bank = state_.bank(secure);
    bank.faultmask =
        value && (bank.faultmask || secure != state_.secure || state_.execution_priority() > -1);
}

void Core::change_masks(bool value, bool primask, bool faultmask) {
    if (!mode_.privileged) {
        return;
    }
    if (primask) {
        state_.bank().primask = value;
    }
    if (faultmask) {
        set_faultmask(state_.secure, value);
    }
    refresh();
}

std::map<std::string, uint64_t> Core::registers() const {
    std::map<std::string, uint64_t> all{
        {"sp", cpu_.r[SP]},    {"lr", cpu_.r[LR]},    {"pc", pc()},
        {"xpsr", xpsr()},      {"hfsr", state_.hfsr}, {"sfsr", state_.sfsr},
        {"sfar", state_.sfar}, {"bfar", state_.bfar}, {"secure", bit_if(state_.secure, 0)}};
    for (unsigned r = 0; r < SP; ++r) {
        all["r" + std::to_string(r)] = cpu_.r[r];
    }
    if (config_.fpu) {
        all["fpscr"] = engine_fpscr(engine_);
    }
    for (const bool secure : {true, false}) {
        const Bank& bank = state_.bank(secure);
        const std::string world = secure ? "_s" : "_ns";
        std::array<uint32_t, 2> sp = bank.sp;
        if (secure == state_.secure) {
            sp[state_.stack(secure)] = cpu_.r[SP];
        }
        all.insert({{"msp" + world, sp[0]},
                    {"psp" + world, sp[1]},
                    {"msplim" + world, bank.sp_limit[0]},
                    {"psplim" + world, bank.sp_limit[1]},
                    {"primask" + world, bit_if(bank.primask, 0)},
                    {"faultmask" + world, bit_if(bank.faultmask, 0)},
                    {"basepri" + world, bank.basepri},
                    {"control" + world, control(secure)},
                    {"vtor" + world, bank.vtor},
                    {"cfsr" + world, bank.cfsr}});
    }
    return all;
}

} // namespace twoworlds::m33
