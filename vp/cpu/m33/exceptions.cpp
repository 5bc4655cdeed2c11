// Exception entry and return. `token` is an EXC_RETURN value. A fault on the way is pended, and
// then competes with the other exceptions to be taken on the frame that is already there.
#include "cpu/m33/core.h"

namespace twoworlds::m33 {

namespace {

using namespace exc_return;

constexpr uint32_t kTokenPrefix = 0xFFFF'FF80;
constexpr uint32_t kFrameBytes = 0x20;
constexpr uint32_t kCalleeBytes = 0x28;
constexpr std::array<unsigned, 7> kStackedRegisters{0, 1, 2, 3, 12, LR, PC};

constexpr uint32_t fp_bytes(bool all) { return all ? 0x88 : 0x48; }

constexpr uint32_t signature(uint32_t token) {
    return 0xFEFA'125A | bit_if(has_bit(token, FTYPE), 0);
}

} // namespace

bool Core::push(uint32_t address, uint32_t value, Mode mode) {
    const Failure failure = access(Access::Write, address, value, 4, mode);
    if (failure != Failure::None) {
        raise(record(failure, Purpose::Stacking, address, mode.secure));
    }
    return failure == Failure::None;
}

bool Core::pop(uint32_t address, uint32_t& value, Mode mode) {
    const Failure failure = access(Access::Read, address, value, 4, mode);
    if (failure != Failure::None) {
        raise(record(failure, Purpose::Unstacking, address, mode.secure));
    }
    return failure == Failure::None;
}

void Core::take_exception() {
    if (observer_ != nullptr) {
        observer_->interrupted();
    }
    pipeline_.begin_entry(false);
    const uint32_t token = kTokenPrefix | bit(DCRS) | bit_if(state_.secure, S) |
                           bit_if(!state_.fpca, FTYPE) | bit_if(!state_.handler_mode(), MODE);
    const Vector vector = read_vector(state_.nvic.most_urgent());
    push_frame();
    enter_handler(token, false, vector);
}

void Core::push_frame() {
    uint32_t status = xpsr() | bit_if(state_.secure && state_.sfpa, xpsr::SFPA) |
                      bit_if(has_bit(cpu_.r[SP], 2), xpsr::PADDED);
    const bool with_fp = state_.fpca && (state_.secure || has_bit(state_.nsacr, 10));
    const uint32_t size =
        kFrameBytes + (with_fp ? fp_bytes(stacks_all_fp_registers(state_.secure)) : 0);
    const uint32_t frame = (cpu_.r[SP] & ~7U) - size;
    const bool overflows = frame < *cpu_.stack_limit;
    cpu_.r[SP] = overflows ? *cpu_.stack_limit : frame;
    if (overflows) {
        usage_fault(cfsr::STKOF, state_.secure);
    }
    bool intact = !overflows;
    for (unsigned i = 0; intact && i < kStackedRegisters.size(); ++i) {
        intact = push(frame + 4 * i, cpu_.r[kStackedRegisters[i]], mode_);
    }
    intact = intact && push(frame + kFrameBytes - 4, status, mode_);
    if (state_.fpca) {
        push_fp_state(frame + kFrameBytes, intact, overflows);
    }
}

// What Secure code must hide from a Non-secure handler.
void Core::push_callee_registers(uint32_t token) {
    const bool thread = has_bit(token, MODE);
    const unsigned which = thread && state_.secure_bank.spsel ? 1 : 0;
    const Mode mode = mode_of(true, !thread || !state_.secure_bank.npriv);
    uint32_t& sp = stack_pointer(true, which);
    const uint32_t frame = sp - kCalleeBytes;
    const uint32_t limit = state_.stack_limit(true, which);
    sp = std::max(frame, limit);
    if (frame < limit) {
        usage_fault(cfsr::STKOF, true);
        return;
    }
    bool intact = push(frame, signature(token), mode);
    for (unsigned r = 4; intact && r <= 11; ++r) {
        intact = push(frame + 4 * (r - 2), cpu_.r[r], mode);
    }
}

// Vector reads obey the SAU and the bus, but not the MPU.
Core::Vector Core::read_vector(Exception exception) {
    const bool target = state_.nvic.targets_secure(exception);
    const uint32_t address = state_.bank(target).vtor + 4 * exception.number();
    uint32_t handler = 0;
    const Window& known = windows_.table({target}).slot(Access::Read, address);
    bool secure = known.secure;
    if (known.covers(address)) {
        std::memcpy(&handler, known.at(address), 4);
    } else {
        Attribution attribution = state_.sau.attribute(idau_, address, target, false);
        secure = attribution.security != Security::NonSecure;
        if (secure && !target) {
            host_.log.add(event("denied", "read", address, attribution.refusal));
            return {exception, std::nullopt, true};
        }
        const bool readable =
            state_.bank(target).mpu.permit(address, true, false, attribution.range).read;
        if (const Window* window =
                readable ? open_window(Access::Read, address, {target}, attribution) : nullptr) {
            std::memcpy(&handler, window->at(address), 4);
        } else if (transport(Access::Read, address, handler, 4, {secure}, pipeline_.now()) ==
                   Reply::Error) {
            return {exception, std::nullopt, target};
        }
    }
    pipeline_.fetch_handler(address, secure, handler & ~1U);
    return {exception, handler, false};
}

void Core::enter_handler(uint32_t token, bool tail_chain, Vector vector) {
    Nvic& nvic = state_.nvic;
    // Once pushed for a Non-secure handler, r4-r11 stay on the stack for all that follow it.
    bool callee_pushed =
        has_bit(token, S) && tail_chain && (!has_bit(token, ES) || !has_bit(token, DCRS));
    for (;;) {
        observe(pipeline_.now()); // a more urgent exception may have arrived late
        if (activity_ == Activity::LockedUp || hold_requested_) {
            return;
        }
        if (state_.exception_due() && !(nvic.most_urgent() == vector.exception)) {
            vector = read_vector(nvic.most_urgent());
        }
        if (!vector.handler) {
            state_.hfsr |= bit(hfsr::VECTTBL);
            if (vector.exception.number() <= HardFault) {
                lock_up();
            } else {
                raise_hard_fault(vector.secure_failure, hfsr::FORCED);
            }
        } else if (has_bit(token, S) && !callee_pushed && !nvic.targets_secure(vector.exception)) {
            push_callee_registers(token);
            callee_pushed = true;
        } else {
            break;
        }
    }

    const bool secure = nvic.targets_secure(vector.exception);
    if (!secure) {
        for (unsigned r = 0; r <= 12; ++r) {
            cpu_.r[r] = r < 4 || r == 12 || has_bit(token, S) ? 0 : cpu_.r[r];
        }
        engine_set_apsr(engine_, 0, ~0U);
    }
    cpu_.r[LR] = merge(token,
                       bit_if(secure, ES) | bit_if(state_.bank(secure).spsel, SPSEL) |
                           bit_if(!secure || !callee_pushed, DCRS),
                       bit(ES) | bit(SPSEL) | bit(DCRS));
    cpu_.r[PC] = *vector.handler & ~1U;
    *cpu_.thumb = *vector.handler & 1;
    *cpu_.it_state = resume_register_ = 0;
    state_.fpca = state_.sfpa = false;
    monitor_.clear(id_);
    event_ = true;
    nvic.activate(vector.exception);
    switch_context(secure, vector.exception.number(), false);
    ++statistics_.worlds[secure ? 1 : 0].exceptions;
    pipeline_.end_entry();
    if (observer_ != nullptr) {
        const unsigned number = vector.exception.number();
        observer_->took_exception(number, number >= HardFault && number <= SecureFault);
    }
}

void Core::magic_return() {
    const uint32_t value = cpu_.r[PC] | *cpu_.thumb;
    if (observer_ != nullptr) {
        observer_->returned(state_.ipsr);
    }
    if (value < 0xFF00'0000) {
        return_from_function();
    } else if (state_.handler_mode()) {
        return_from_exception(value);
    } // In Thread mode it is a branch, and the fetch will fault.
}

void Core::return_from_exception(uint32_t token) {
    pipeline_.flush(pipeline_.now());
    const bool valid = leave_handler(token);
    observe(pipeline_.now());
    if (valid && !state_.exception_due() && pop_frame(token)) {
        monitor_.clear(id_);
        event_ = true;
        if (!state_.handler_mode() && has_bit(state_.bank().scr, scr::SLEEPONEXIT)) {
            set_activity(Activity::AwaitingInterrupt);
        }
    } else if (activity_ != Activity::LockedUp) {
        pipeline_.begin_entry(true);
        enter_handler(token, true, read_vector(state_.nvic.most_urgent()));
    }
}

// Deactivates the exception. False if the token is forged, which pends a fault.
bool Core::leave_handler(uint32_t& token) {
    Nvic& nvic = state_.nvic;
    const bool forged = !state_.secure && (has_bit(token, ES) || !has_bit(token, DCRS));
    if (forged) {
        host_.log.add(
            event("denied", "return", token,
                  {"core", "EXC_RETURN", token,
                   "a Non-secure handler must leave ES clear and DCRS set (SecureFault INVER)"}));
        token = (token & ~bit(ES)) | bit(DCRS);
    }
    if (!config_.fpu) {
        token |= bit(FTYPE);
    }
    const bool secure = has_bit(token, ES);
    if (state_.ipsr != NMI && nvic.active_priority() >= 0) {
        state_.bank(secure).faultmask = false;
    }
    const bool known = state_.ipsr > 1 && state_.ipsr < FirstIrq + config_.irqs;
    const Exception exception{known ? state_.ipsr : 0, secure};
    const bool own = nvic.active[exception] && nvic.targets_secure(exception) == secure;
    if (own) {
        nvic.deactivate(exception);
    }
    state_.bank(secure).spsel = has_bit(token, SPSEL);
    refresh();

    if (state_.fpca && has_bit(state_.secure_bank.fpccr, fpccr::CLRONRET)) {
        if (has_bit(state_.secure_bank.fpccr, fpccr::LSPACT)) {
            secure_fault(sfsr::LSERR);
            return false;
        }
        clear_fp_registers(false);
    }
    if (forged) {
        secure_fault(sfsr::INVER);
    } else if (!own || has_bit(token, 1)) {
        usage_fault(cfsr::INVPC, state_.secure);
    }
    return !forged && own && !has_bit(token, 1);
}

// Nothing changes unless the whole frame is good.
bool Core::pop_frame(uint32_t token) {
    const bool secure = has_bit(token, S);
    const bool thread = has_bit(token, MODE);
    const bool spsel = state_.bank(secure).spsel;
    const Mode mode = mode_of(secure, !thread || !state_.bank(secure).npriv);
    uint32_t& sp = stack_pointer(secure, thread && spsel ? 1 : 0);
    uint32_t frame = sp & ~3U;
    std::array<uint32_t, 16> r{};
    std::copy_n(cpu_.r, r.size(), r.begin());

    bool intact = true;
    if (secure && (!has_bit(token, ES) || !has_bit(token, DCRS))) {
        uint32_t found = 0;
        intact = pop(frame, found, mode);
        if (intact && found != signature(token)) {
            host_.log.add(event(
                "denied", "return", frame,
                {"core", "integrity signature", found,
                 "the Secure stack holds no frame that the core pushed (SecureFault INVIS)"}));
            secure_fault(sfsr::INVIS);
            return false;
        }
        for (unsigned n = 4; intact && n <= 11; ++n) {
            intact = pop(frame + 4 * (n - 2), r[n], mode);
        }
        frame += kCalleeBytes;
    }
    for (unsigned i = 0; intact && i < kStackedRegisters.size(); ++i) {
        intact = pop(frame + 4 * i, r[kStackedRegisters[i]], mode);
    }
    uint32_t status = 0;
    if (!intact || !pop(frame + kFrameBytes - 4, status, mode)) {
        return false;
    }
    frame += kFrameBytes;
    const unsigned ipsr = field(status, 8, 0);
    if (thread != (ipsr == 0)) {
        usage_fault(cfsr::INVPC, secure);
        return false;
    }
    if (!has_bit(token, FTYPE)) {
        if (!pop_fp_state(frame, mode)) {
            return false;
        }
        frame += fp_bytes(stacks_all_fp_registers(secure));
    }

    sp = frame | bit_if(has_bit(status, xpsr::PADDED), 2);
    switch_context(secure, ipsr, spsel);
    std::copy_n(r.begin(), SP, cpu_.r);
    cpu_.r[LR] = r[LR];
    cpu_.r[PC] = resume_pc_ = r[PC] & ~1U;
    const unsigned it = field(status, 15, 10) << 2 | field(status, 26, 25);
    const bool in_block = field(it, 3, 0) != 0;
    *cpu_.it_state = in_block ? it : 0;
    resume_register_ = in_block ? 0 : it >> 4;
    *cpu_.thumb = bit_if(has_bit(status, xpsr::T), 0);
    engine_set_apsr(engine_, status, config_.dsp ? ~0U : 0xF800'0000);
    state_.fpca = !has_bit(token, FTYPE);
    state_.sfpa = secure ? has_bit(status, xpsr::SFPA) : state_.sfpa;
    return true;
}

// The way back from BLXNS.
void Core::return_from_function() {
    const unsigned which = state_.stack(true);
    const Mode mode = mode_of(true, state_.privileged(true));
    uint32_t& sp = stack_pointer(true, which);
    std::array<uint32_t, 2> saved{};
    pipeline_.flush(pipeline_.now());
    for (unsigned i = 0; i < saved.size(); ++i) {
        const uint32_t address = (sp & ~3U) + 4 * i;
        if (const Failure failure = access(Access::Read, address, saved[i], 4, mode);
            failure != Failure::None) {
            raise(record(failure, Purpose::Data, address, true));
            return;
        }
    }
    const auto [target, status] = saved;
    const unsigned ipsr = field(status, 8, 0);
    if (!(state_.ipsr == 0 && ipsr == 0) && !(state_.ipsr == 1 && ipsr != 0)) {
        usage_fault(cfsr::INVPC, state_.secure);
        return;
    }
    sp += 8;
    switch_context(true, ipsr, state_.secure_bank.spsel);
    state_.sfpa = has_bit(status, xpsr::SFPA);
    cpu_.r[PC] = target & ~1U;
    *cpu_.thumb = target & 1;
    *cpu_.it_state = 0;
}

} // namespace twoworlds::m33
