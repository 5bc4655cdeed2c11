#include <cmath>
#include <cstring>

#include "cpu/m33/core.h"

namespace twoworlds::m33 {

namespace {

using namespace fpccr;

constexpr unsigned kFpscrWord = 16;
constexpr unsigned kInexact = 4; // in FPSCR

// A saved context is s0-s15, FPSCR, a spare word and, if `all`, s16-s31.
// Stops at the first word for which `move` fails.
template <typename Move> bool for_each_word(Engine* engine, uint32_t address, bool all, Move move) {
    for (unsigned word = 0; word < (all ? 34U : 17U); ++word) {
        if (word == kFpscrWord + 1) {
            continue;
        }
        const unsigned single = word < kFpscrWord ? word : word - 2;
        uint32_t value = word == kFpscrWord ? engine_fpscr(engine) : engine_single(engine, single);
        if (!move(address + 4 * word, value)) {
            return false;
        }
        if (word == kFpscrWord) {
            engine_set_fpscr(engine, value);
        } else {
            engine_set_single(engine, single, value);
        }
    }
    return true;
}

} // namespace

bool Core::stacks_all_fp_registers(bool secure) const {
    return secure && has_bit(state_.secure_bank.fpccr, TS);
}

void Core::clear_fp_registers(bool all) {
    for_each_word(engine_, 0, all, [](uint32_t /*address*/, uint32_t& value) {
        value = 0;
        return true;
    });
}

// The world whose UsageFault forbids the FPU to `mode`, if one does.
std::optional<bool> Core::fpu_forbidden_by(Mode mode) const {
    const unsigned rights = field(state_.bank(mode.secure).cpacr, 21, 20);
    if (rights != 3 && (rights != 1 || !mode.privileged)) {
        return mode.secure;
    }
    if (!mode.secure && !has_bit(state_.nsacr, 10)) {
        return true;
    }
    return std::nullopt;
}

bool Core::check_fpu(Mode mode) {
    const std::optional<bool> world = fpu_forbidden_by(mode);
    if (world && *world != mode.secure) {
        report_use("the FPU",
                   {"core", "NSACR", state_.nsacr,
                    "bit {} is clear, so only Secure code may use it", 10, &state_.nsacr_writer});
    }
    if (world) {
        usage_fault(cfsr::NOCP, *world);
    }
    return !world;
}

bool Core::needs_fp_context() const {
    return has_bit(state_.bank().fpccr, ASPEN) && (!state_.fpca || (state_.secure && !state_.sfpa));
}

// Whether prepare_fpu() would have nothing to do.
bool Core::fpu_prepared() const {
    return !fpu_forbidden_by(mode_) && !state_.fp_state_deferred() && !needs_fp_context() &&
           has_bit(state_.secure_bank.fpccr, SECURE) == state_.secure;
}

// Before each floating-point instruction. False if an exception must be taken first.
bool Core::prepare_fpu() {
    uint32_t& shared = state_.secure_bank.fpccr;
    if (!check_fpu(mode_) || (state_.fp_state_deferred() && !preserve_fp_state())) {
        return false;
    }
    shared = merge(shared, bit_if(state_.secure, SECURE), bit(SECURE));
    if (needs_fp_context()) {
        engine_set_fpscr(engine_, state_.bank().fpdscr);
        state_.fpca = true;
        state_.sfpa = state_.sfpa || state_.secure;
    }
    return true;
}

// Reserves room for the registers, and records in whose name they are to be saved.
void Core::defer_fp_state(uint32_t address, bool limit_violated) {
    const Nvic& nvic = state_.nvic;
    const int priority = state_.execution_priority();
    const auto ready = [&](unsigned number, unsigned flag) {
        const Exception fault{number, state_.secure};
        return bit_if(nvic.enabled[fault] && nvic.group_priority(fault) < priority, flag);
    };
    Bank& bank = state_.bank();
    bank.fpcar = address & ~7U;
    bank.fpccr = merge(
        bank.fpccr,
        bit(LSPACT) | bit_if(!mode_.privileged, USER) | bit_if(!state_.handler_mode(), THREAD) |
            bit_if(limit_violated, SPLIMVIOL) | ready(MemManage, MMRDY) | ready(UsageFault, UFRDY),
        kBanked & ~bit(ASPEN));
    uint32_t& shared = state_.secure_bank.fpccr;
    shared = merge(shared,
                   bit_if(state_.secure, SECURE) | bit_if(priority > -1, HFRDY) |
                       ready(BusFault, BFRDY) | ready(SecureFault, SFRDY),
                   bit(SECURE) | bit(HFRDY) | bit(BFRDY) | bit(SFRDY));
}

bool Core::preserve_fp_state() {
    const uint32_t shared = state_.secure_bank.fpccr;
    const bool secure = has_bit(shared, SECURE);
    Bank& bank = state_.bank(secure);
    const Mode mode{secure, !has_bit(bank.fpccr, USER), !has_bit(shared, HFRDY)};
    const bool all = stacks_all_fp_registers(secure);

    std::optional<Exception> fault;
    if (const std::optional<bool> world = fpu_forbidden_by(mode)) {
        state_.bank(*world).cfsr |= bit(cfsr::NOCP);
        fault = {UsageFault, *world};
    } else if (!has_bit(bank.fpccr, SPLIMVIOL)) {
        for_each_word(engine_, bank.fpcar, all, [&](uint32_t address, uint32_t& value) {
            const Failure failure = access(Access::Write, address, value, 4, mode);
            if (failure != Failure::None) {
                fault = record(failure, Purpose::LazyStacking, address, secure);
            }
            return !fault;
        });
    }
    if (fault) {
        pend_lazy_fault(*fault);
        if (state_.exception_due() || activity_ == Activity::LockedUp) {
            return false;
        }
    }
    bank.fpccr &= ~bit(LSPACT);
    if (all) {
        clear_fp_registers(true);
    }
    return true;
}

// The fault belongs to the interrupted code, so it escalates as it would have done there.
void Core::pend_lazy_fault(Exception fault) {
    Nvic& nvic = state_.nvic;
    const uint32_t shared = state_.secure_bank.fpccr;
    const uint32_t own = state_.bank(!fault.in_non_secure_bank()).fpccr;
    const bool ready = (fault.number() == MemManage && has_bit(own, MMRDY)) ||
                       (fault.number() == UsageFault && has_bit(own, UFRDY)) ||
                       (fault.number() == BusFault && has_bit(shared, BFRDY)) ||
                       (fault.number() == SecureFault && has_bit(shared, SFRDY));
    if (!ready) {
        fault = {HardFault, nvic.targets_secure(fault) || !nvic.bfhfnmins};
        state_.hfsr |= bit(hfsr::FORCED);
        if (!has_bit(shared, HFRDY) && nvic.group_priority(fault) >= state_.execution_priority()) {
            lock_up();
            return;
        }
    }
    nvic.pending.set(fault, true);
    nvic.update();
}

void Core::push_fp_state(uint32_t address, bool frame_intact, bool limit_violated) {
    const uint32_t shared = state_.secure_bank.fpccr;
    if (state_.fp_state_deferred()) {
        secure_fault(sfsr::LSERR);
    } else if (!state_.secure && !has_bit(state_.nsacr, 10)) {
        usage_fault(cfsr::NOCP, true);
    } else if (has_bit(shared, LSPEN)) {
        defer_fp_state(address, limit_violated);
    } else if (frame_intact && check_fpu(mode_)) {
        const bool all = stacks_all_fp_registers(state_.secure);
        for_each_word(engine_, address, all,
                      [&](uint32_t to, uint32_t& value) { return push(to, value, mode_); });
        clear_fp_registers(all);
    }
}

bool Core::pop_fp_state(uint32_t address, Mode mode) {
    if (!mode.secure && has_bit(state_.secure_bank.fpccr, LSPACT)) {
        secure_fault(sfsr::LSERR);
        return false;
    }
    uint32_t& own = state_.bank(mode.secure).fpccr;
    if (has_bit(own, LSPACT)) {
        own &= ~bit(LSPACT); // the registers never left the FPU
        return true;
    }
    return check_fpu(mode) &&
           for_each_word(engine_, address, stacks_all_fp_registers(mode.secure),
                         [&](uint32_t from, uint32_t& value) { return pop(from, value, mode); });
}

// VLSTM and VLLDM, with which Secure code protects its registers around a Non-secure call.
void Core::lazy_multiple(Access direction, uint32_t address) {
    if (!state_.secure) {
        usage_fault(cfsr::UNDEFINSTR, false);
        retry();
    }
    if (!state_.sfpa) {
        return;
    }
    if (!check_fpu(mode_)) {
        retry();
    }
    uint32_t& shared = state_.secure_bank.fpccr;
    const bool saving = direction == Access::Write;
    if (saving && state_.fp_state_deferred()) {
        secure_fault(sfsr::LSERR);
        retry();
    }
    if (!saving && has_bit(shared, LSPACT)) {
        shared &= ~bit(LSPACT);
    } else if (address % 8 != 0) {
        usage_fault(cfsr::UNALIGNED, true);
        retry();
    } else if (saving && has_bit(shared, LSPEN)) {
        defer_fp_state(address, false);
    } else {
        const bool all = stacks_all_fp_registers(true);
        for_each_word(engine_, address, all, [&](uint32_t at, uint32_t& value) {
            value = access_or_fault(direction, at, value, 4);
            return true;
        });
        if (saving && all) {
            clear_fp_registers(true);
        }
    }
    state_.fpca = !saving;
}

// VCVT from 32-bit fixed point always rounds to nearest, where the engine would obey FPSCR.
void Core::fixed_to_float(const Instruction& instruction) {
    if (!prepare_fpu()) {
        retry();
    }
    pipeline_.use_fpu(instruction);
    const uint32_t e = instruction.encoding;
    const unsigned single = field(e, 15, 12) << 1 | field(e, 22, 22);
    const int fraction_bits = 32 - static_cast<int>(field(e, 3, 0) << 1 | field(e, 5, 5));
    uint32_t bits = engine_single(engine_, single);
    const double whole = has_bit(e, 16) ? static_cast<double>(bits) : static_cast<int32_t>(bits);
    const double exact = std::ldexp(whole, -fraction_bits);
    const auto rounded = static_cast<float>(exact);
    std::memcpy(&bits, &rounded, sizeof bits);
    engine_set_single(engine_, single, bits);
    engine_set_fpscr(engine_, engine_fpscr(engine_) | bit_if(rounded != exact, kInexact));
}

} // namespace twoworlds::m33
