// Modes, worlds, and the ways between them.
#include "cpu/a9/core.h"

namespace twoworlds::a9 {

namespace {

constexpr uint32_t kModeBits = 0x1F;
constexpr uint32_t kControlBits = kModeBits | bit(psr::F) | bit(psr::I) | bit(psr::A) | bit(psr::E);

} // namespace

uint32_t Core::cpsr() const {
    const unsigned it = current_ != nullptr ? current_->it_state : *cpu_.it_state;
    return engine_apsr(engine_) | state_.control | bit_if(*cpu_.thumb != 0, psr::T) |
           field(it, 1, 0) << 25 | field(it, 7, 2) << 10;
}

// The flags and the control bits, as far as this mode and world may change them.
void Core::write_cpsr(uint32_t value, uint32_t mask) {
    engine_set_apsr(engine_, value, mask);
    uint32_t writable = bit(psr::E);
    if (state_.privileged()) {
        const unsigned mode = value & kModeBits;
        const bool exists = std::find(kModes.begin(), kModes.end(), mode) != kModes.end();
        // On this chip software can clear F but never set it.
        writable |= bit(psr::I) | bit_if(secure_ || state_.scr(scr::AW), psr::A) |
                    bit_if((secure_ || state_.scr(scr::FW)) && !has_bit(value, psr::F), psr::F) |
                    (exists && (secure_ || mode != MONITOR) ? kModeBits : 0);
    }
    set_control(merge(state_.control, value, mask & writable));
}

void Core::set_control(uint32_t control) {
    const Mode from = state_.mode();
    const uint32_t changed = state_.control ^ control;
    state_.control = control & kControlBits;
    const Mode to = state_.mode();
    if (from != to) {
        state_.banked(from).sp = cpu_.r[SP];
        state_.banked(from).lr = cpu_.r[LR];
        cpu_.r[SP] = state_.banked(to).sp;
        cpu_.r[LR] = state_.banked(to).lr;
        if (from == FIQ || to == FIQ) {
            std::swap_ranges(state_.other_high.begin(), state_.other_high.end(), &cpu_.r[8]);
        }
        refresh();
    }
    if (has_bit(changed, psr::E)) {
        engine_set_big_endian(engine_, has_bit(control, psr::E));
    }
    if (due_interrupt()) {
        alert();
    }
}

bool Core::float_accessible() const {
    const unsigned rights = field(state_.unbanked(CPACR), 21, 20);
    return (secure_ || has_bit(state_.unbanked(NSACR), nsacr::CP10)) &&
           (rights == 3 || (rights == 1 && state_.privileged()));
}

// Works out all that follows from the mode and from CP15.
void Core::refresh() {
    if (secure_ != state_.secure()) {
        close_account();
        secure_ = !secure_;
        flush_micro_tlbs();
    }
    door_ = MicroTlb::door(state_.privileged(), false);
    lane_->shortcuts = l1_.shortcuts.table(state_.privileged());
    code_view_ = (code_view_ & ~uint64_t{1}) | (state_.privileged() ? 1 : 0);
    fetched_.valid = false;
    lane_->wary = 1;
    pipeline_.predictor.enabled = has_bit(state_.ruling()[SCTLR], sctlr::Z);

    const uint32_t disabled = field(state_.unbanked(CPACR), 31, 30) |
                              (secure_ ? 0 : field(state_.unbanked(NSACR), 15, 14));
    const bool enabled = float_accessible() && has_bit(state_.fpexc, 30);
    extensions_ = enabled ? VFP | (has_bit(disabled, 1) ? 0 : NEON) |
                                (has_bit(disabled, 0) ? 0 : HIGH_DOUBLES)
                          : 0;
}

std::optional<Core::Vector> Core::due_interrupt() const {
    // The VCR can keep Non-secure code from masking what goes to the monitor.
    const uint32_t to_monitor = bit_if(state_.scr(scr::EA), psr::A) |
                                bit_if(state_.scr(scr::IRQ), psr::I) |
                                bit_if(state_.scr(scr::FIQ), psr::F);
    const uint32_t masks = state_.control & ~(secure_ ? 0 : state_.unbanked(VCR) & to_monitor);
    if (state_.pending_abort != fault::NONE && !has_bit(masks, psr::A)) {
        return Vector::DataAbort;
    }
    if (!has_bit(masks, psr::F) && fiq.read()) {
        return Vector::Fiq;
    }
    if (!has_bit(masks, psr::I) && irq.read()) {
        return Vector::Irq;
    }
    return std::nullopt;
}

void Core::interrupt() {
    rewind();
    const auto vector = hold_requested_ || clock_stopped_ ? std::nullopt : due_interrupt();
    if (vector == Vector::DataAbort) {
        abort(*vector, std::exchange(state_.pending_abort, fault::NONE), 0);
    } else if (vector) {
        ++events_[INTERRUPT];
        take(*vector, state_.scr(vector == Vector::Irq ? scr::IRQ : scr::FIQ));
    }
    leave();
}

void Core::pend_abort(BusError error) {
    state_.pending_abort =
        fault::ASYNCHRONOUS | fault::WRITE | (error == BusError::Slave ? fault::SLAVE_ERROR : 0);
    alert();
}

// The PC is at the instruction to return to.
void Core::take(Vector vector, bool to_monitor) {
    static constexpr std::array kTargets{SUPERVISOR, UNDEFINED,  SUPERVISOR, ABORT,
                                         ABORT,      SUPERVISOR, IRQ,        FIQ};
    static constexpr std::array<uint8_t, 8> kLinkOffsets{0, 4, 0, 4, 8, 0, 4, 4};
    const auto number = static_cast<unsigned>(vector);
    if (observer_ != nullptr) {
        observer_->interrupted();
        // The monitor's vectors are numbered after the others.
        observer_->took_exception(number + (to_monitor ? kTargets.size() : 0),
                                  vector != Vector::Call && vector < Vector::Irq);
    }
    const uint32_t saved = cpsr();
    const uint32_t link =
        cpu_.r[PC] + (vector == Vector::Undefined && *cpu_.thumb != 0 ? 2 : kLinkOffsets[number]);
    if (state_.mode() == MONITOR) {
        state_.bank(true)[SCR] &= ~bit(scr::NS);
    }

    const bool secure = secure_ || to_monitor;
    const Cp15Bank& bank = state_.bank(secure);
    const bool masks_aborts =
        to_monitor || (vector > Vector::Call && (secure || state_.scr(scr::AW)));
    const bool masks_fiq = to_monitor || (vector == Vector::Fiq && (secure || state_.scr(scr::FW)));
    const Mode mode = to_monitor ? MONITOR : kTargets[number];
    set_control((state_.control & ~kModeBits & ~bit(psr::E)) | mode | bit(psr::I) |
                bit_if(masks_aborts, psr::A) | bit_if(masks_fiq, psr::F) |
                bit_if(has_bit(bank[SCTLR], sctlr::EE), psr::E));
    state_.banked(mode).spsr = saved;
    cpu_.r[LR] = link;
    const uint32_t table = has_bit(bank[SCTLR], sctlr::V) ? 0xFFFF'0000 : bank[VBAR];
    cpu_.r[PC] = (to_monitor ? state_.unbanked(MVBAR) : table) + 4 * number;
    *cpu_.thumb = has_bit(bank[SCTLR], sctlr::TE) ? 1 : 0;
    *cpu_.it_state = 0;

    ++events_[EXCEPTION];
    ++statistics_.worlds[secure ? 1 : 0].exceptions;
    last_access_ = 0;
    pipeline_.restart(pipeline_.now() + 1);
    pipeline_.await_loads();
    pipeline_.stall(std::max(config_.pipeline.exception, 1U) - 1, Cause::Exception);
    alert();
}

void Core::abort(Vector vector, FaultStatus status, uint32_t address) {
    const bool to_monitor = fault::external(status) && state_.scr(scr::EA);
    Cp15Bank& bank = state_.bank(secure_ || to_monitor);
    const bool fetch = vector == Vector::PrefetchAbort;
    bank[fetch ? IFSR : DFSR] = fetch ? status & ~0xF0U : status;
    if ((status & fault::ASYNCHRONOUS) != fault::ASYNCHRONOUS &&
        !(fetch && status == fault::DEBUG)) {
        bank[fetch ? IFAR : DFAR] = address;
    }
    take(vector, to_monitor);
}

void Core::data_abort(FaultStatus status, uint32_t address, bool write) {
    if (current_->overwrites != PC) {
        cpu_.r[current_->overwrites] = overwritten_;
    }
    rewind();
    abort(Vector::DataAbort, status | (write ? fault::WRITE : 0), address);
    leave();
}

void Core::prefetch_abort(FaultStatus status, uint32_t address) {
    const uint32_t pc = current_->pc;
    const uint32_t control = state_.control;
    rewind();
    abort(Vector::PrefetchAbort, status, address);
    // Its own vector cannot be fetched, and no FIQ can come to the rescue.
    if (cpu_.r[PC] == pc && state_.control == control && has_bit(control, psr::F) && secure_) {
        lock_up();
    }
    leave();
}

void Core::lock_up() {
    Event stuck = event();
    stuck.kind = "lockup";
    stuck.access = "fetch";
    stuck.address = stuck.pc;
    stuck.unit = "core";
    stuck.register_name = "IFSR";
    stuck.register_value = state_.ruling()[IFSR];
    host_.log.add(std::move(stuck));
    activity_ = Activity::LockedUp;
    in_kernel([this] { host_.locked_up = true; });
    runner_.pause();
}

void Core::undefined() {
    rewind();
    take(Vector::Undefined, false);
    leave();
}

void Core::return_from_exception(uint32_t pc, uint32_t psr) {
    retire();
    write_cpsr(psr, ~0U);
    *cpu_.thumb = field(psr, psr::T, psr::T);
    *cpu_.it_state = *cpu_.thumb != 0 && (psr & 0x0600'0C00) != 0
                         ? field(psr, 26, 25) | field(psr, 15, 10) << 2
                         : 0;
    cpu_.r[PC] = pc & (*cpu_.thumb != 0 ? ~1U : ~3U);
    event_ = true; // so a WFE cannot miss what a handler did just before it
    ++events_[EXCEPTION_RETURN];
    if (observer_ != nullptr) {
        observer_->returned(1); // which matches no call
    }
    pipeline_.stall(config_.pipeline.mispredict, Cause::Exception);
    leave();
}

std::map<std::string, uint64_t> Core::registers() const {
    std::map<std::string, uint64_t> all{
        {"sp", cpu_.r[SP]},     {"lr", cpu_.r[LR]},          {"pc", event().pc},
        {"cpsr", cpsr()},       {"secure", secure_ ? 1 : 0}, {"fpscr", engine_fpscr(engine_)},
        {"fpexc", state_.fpexc}};
    for (unsigned n = 0; n < SP; ++n) {
        all["r" + std::to_string(n)] = cpu_.r[n];
    }
    for (unsigned n = 8; n < SP; ++n) {
        const bool fast = state_.mode() == FIQ;
        all["r" + std::to_string(n) + "_fiq"] = fast ? cpu_.r[n] : state_.other_high[n - 8];
        all["r" + std::to_string(n) + "_usr"] = fast ? state_.other_high[n - 8] : cpu_.r[n];
    }
    for (const auto& [mode, label] : kBankNames) {
        const std::string name = label;
        const State::Banked& banked = state_.banked(mode);
        const bool in_use = &banked == &state_.banked(state_.mode());
        all["sp_" + name] = in_use ? cpu_.r[SP] : banked.sp;
        all["lr_" + name] = in_use ? cpu_.r[LR] : banked.lr;
        if (mode != USER) {
            all["spsr_" + name] = banked.spsr;
        }
    }
    add_cp15(all);
    return all;
}

} // namespace twoworlds::a9
