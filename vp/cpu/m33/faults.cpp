#include "cpu/m33/core.h"

namespace twoworlds::m33 {

// Sets the status bits for a failed access, and returns the fault that it causes.
Exception Core::record(Failure failure, Purpose purpose, uint32_t address, bool secure) {
    using Bits = std::array<unsigned, 4>; // by purpose
    const auto index = static_cast<unsigned>(purpose);
    const bool data = purpose == Purpose::Data;
    if (failure == Failure::Attribution) {
        state_.sfsr |= bit(purpose == Purpose::LazyStacking ? sfsr::LSPERR : sfsr::AUVIOL) |
                       bit(sfsr::SFARVALID);
        state_.sfar = address;
        return {SecureFault, true};
    }
    if (failure == Failure::Protection) {
        constexpr Bits bits{cfsr::DACCVIOL, cfsr::MSTKERR, cfsr::MUNSTKERR, cfsr::MLSPERR};
        Bank& bank = state_.bank(secure);
        bank.cfsr |= bit(bits[index]) | bit_if(data, cfsr::MMARVALID);
        bank.mmfar = data ? address : bank.mmfar;
        return {MemManage, secure};
    }
    constexpr Bits bits{cfsr::PRECISERR, cfsr::STKERR, cfsr::UNSTKERR, cfsr::LSPERR};
    state_.secure_bank.cfsr |= bit(bits[index]) | bit_if(data, cfsr::BFARVALID);
    state_.bfar = data ? address : state_.bfar;
    return {BusFault, true};
}

// Pends a synchronous exception. One that cannot be taken at once escalates.
void Core::raise(Exception exception) {
    Nvic& nvic = state_.nvic;
    if (!nvic.enabled[exception] || nvic.group_priority(exception) >= state_.execution_priority()) {
        raise_hard_fault(nvic.targets_secure(exception), hfsr::FORCED);
        return;
    }
    nvic.pending.set(exception, true);
    nvic.update();
}

void Core::raise_hard_fault(bool secure, unsigned cause) {
    Nvic& nvic = state_.nvic;
    const Exception fault{HardFault, secure || !nvic.bfhfnmins};
    if (nvic.group_priority(fault) >= state_.execution_priority()) {
        lock_up();
        return;
    }
    state_.hfsr |= bit(cause);
    nvic.pending.set(fault, true);
    nvic.update();
}

void Core::usage_fault(unsigned cause, bool secure) {
    state_.bank(secure).cfsr |= bit(cause);
    raise({UsageFault, secure});
}

void Core::secure_fault(unsigned cause) {
    if (cause == sfsr::LSERR) {
        report_use(
            "the FPU's lazy stacking",
            {"core", "FPCCR_S", state_.secure_bank.fpccr,
             "LSPACT is set where no saving of registers can be pending (SecureFault LSERR)"});
    }
    state_.sfsr |= bit(cause);
    raise({SecureFault, true});
}

// The run stops here. If it is resumed, only an NMI or a reset gets the core going again.
void Core::lock_up() {
    if (activity_ == Activity::LockedUp) {
        return;
    }
    const uint32_t status = state_.secure_bank.cfsr | state_.non_secure_bank.cfsr;
    host_.log.add(event("lockup", "fetch", pc(), {"core", "CFSR", status}));
    set_activity(Activity::LockedUp);
    runner_.in_kernel(pipeline_.now(), [&] { host_.locked_up = true; });
    runner_.pause();
}

} // namespace twoworlds::m33
