// PSTATE, and the ways from one exception level to another.
#include "cpu/a53/core.h"
#include "cpu/a53/pipeline/decoder.h"

namespace twoworlds::a53 {

namespace {

constexpr uint32_t kUnconditional = 0x1E << 20; // in the syndrome of a trap

} // namespace

uint32_t Core::pstate() const {
    return (engine_ != nullptr ? engine64_nzcv(engine_) : 0) | bit_if(illegal_, pstate::IL) |
           masks_ | level_ << 2 | bit_if(own_stack_, 0);
}

void Core::set_pstate(uint32_t value) {
    system_[kOfLevel[own_stack_ ? level_ : 0].sp] = cpu_.x[31];
    level_ = field(value, 3, 2);
    own_stack_ = has_bit(value, 0);
    cpu_.x[31] = system_[kOfLevel[own_stack_ ? level_ : 0].sp];
    masks_ = value & pstate::kMasks;
    illegal_ = has_bit(value, pstate::IL);
    engine64_set_nzcv(engine_, value);
    refresh();
}

// After any change to PSTATE or to a register that controls the core.
void Core::refresh() {
    const bool secure = level_ == 3 || !monitor_says(scr::NS);
    if (secure != secure_) {
        close_account();
        secure_ = secure;
    }
    const Regime regime =
        regime_of(level_ >= 2 ? static_cast<Regime::Name>(level_)
                              : (secure ? Regime::SecureEl1 : Regime::NonSecureEl1));
    const uint64_t control = system_[kOfLevel[level_].sctlr];
    const bool cached = (is_set(control, sctlr::C) || regime.default_cacheable) &&
                        !(regime.stage2 && is_set(system_[HCR_EL2], hcr::CD));
    if (regime.context() != regime_.context() || regime.asid() != regime_.asid() ||
        regime.tcr != regime_.tcr || cached != data_cached_) {
        flush_micro_tlbs();
    }
    regime_ = regime;
    data_cached_ = cached;
    strict_ = is_set(control, sctlr::A);
    forget_fetch();
    lane_->shortcuts = l1_.shortcuts.table(level_ != 0);
    pipeline_.predicts = regime.stage1;

    const unsigned allowed = bits_of(system_[CPACR_EL1], 21, 20);
    if (level_ < 2 && allowed != 3 && (allowed != 1 || level_ == 0)) {
        float_trap_ = 1;
    } else if (!secure && is_set(system_[CPTR_EL2], cptr::TFP)) {
        float_trap_ = 2;
    } else {
        float_trap_ = is_set(system_[CPTR_EL3], cptr::TFP) ? 3 : 0;
    }
    update_concerns();
    pmu_.move_to({level_, secure, static_cast<uint32_t>(system_[MDCR_EL2]),
                  is_set(system_[MDCR_EL3], mdcr::SPME)});
    alert();
}

void Core::update_concerns() {
    concerns_ = UNSURE_STACK | (float_trap_ != 0 || strict_ ? USES_FLOAT : 0) |
                (illegal_ || observer_ != nullptr ? WATCHED : 0);
}

unsigned Core::usual_target() const { return hypervisor_says(hcr::TGE) ? 2 : std::max(level_, 1U); }

bool Core::asserted(Vector vector, bool is_virtual) const {
    if (!is_virtual) {
        return vector == SERROR ? system_error_ : (vector == IRQ ? irq : fiq).read();
    }
    if (vector == SERROR) {
        return hypervisor_says(hcr::AMO) && hypervisor_says(hcr::VSE) && !hypervisor_says(hcr::TGE);
    }
    return hypervisor_says(vector == IRQ ? hcr::IMO : hcr::FMO) && !hypervisor_says(hcr::TGE) &&
           ((vector == IRQ ? virq : vfiq).read() ||
            hypervisor_says(vector == IRQ ? hcr::VI : hcr::VF));
}

// An interrupt that is routed above EL1, and above the present level, cannot be masked.
std::optional<Core::Interrupt> Core::due_interrupt() const {
    struct Route {
        Vector vector;
        pstate::Bit mask;
        scr::Bit to_monitor;
        hcr::Bit to_hypervisor;
    };
    static constexpr std::array<Route, 3> kRoutes{{{SERROR, pstate::A, scr::EA, hcr::AMO},
                                                   {FIQ, pstate::F, scr::FIQ, hcr::FMO},
                                                   {IRQ, pstate::I, scr::IRQ, hcr::IMO}}};
    for (const Route& route : kRoutes) {
        if (asserted(route.vector, false)) {
            const uint64_t claims = secure_ ? 0 : system_[HCR_EL2];
            const bool claimed = is_set(claims, route.to_hypervisor) || is_set(claims, hcr::TGE);
            const unsigned level = monitor_says(route.to_monitor) ? 3 : (claimed ? 2 : 1);
            if (level > std::max(level_, 1U) || (level >= level_ && !has_bit(masks_, route.mask))) {
                return Interrupt{route.vector, level, false};
            }
        }
    }
    for (const Route& route : kRoutes) {
        if (regime_.name == Regime::NonSecureEl1 && !has_bit(masks_, route.mask) &&
            asserted(route.vector, true)) {
            return Interrupt{route.vector, 1, true};
        }
    }
    return std::nullopt;
}

void Core::take_interrupt() {
    const auto due = due_interrupt();
    if (!due) {
        return;
    }
    pipeline_.flush(false);
    if (observer_ != nullptr) {
        observer_->interrupted();
    }
    if (due->vector == SERROR && due->is_virtual) {
        system_[HCR_EL2] &= ~uint64_t{bit(hcr::VSE)};
    } else if (due->vector == SERROR) {
        system_error_ = false;
    }
    // Bit 24 says that the rest is valid, and its zeros mean that nothing decoded the address.
    const uint32_t error = uint32_t{SYSTEM_ERROR} << 26 | bit(25) | bit_if(!due->is_virtual, 24);
    take(due->vector, due->level, due->vector == SERROR ? error : 0);
}

// The pipeline is empty, and the PC is where the handler will return to.
void Core::take(Vector vector, unsigned level, uint32_t syndrome) {
    const LevelRegisters& own = kOfLevel[level];
    const unsigned group = level > level_ ? 2 : (own_stack_ ? 1 : 0);
    system_[own.spsr] = pstate();
    system_[own.elr] = *cpu_.pc;
    if (vector == SYNCHRONOUS || vector == SERROR) {
        system_[own.esr] = syndrome;
    }
    set_pstate(engine64_nzcv(engine_) | pstate::kMasks | level << 2 | 1);
    *cpu_.pc = system_[own.vbar] + 0x200 * group + 0x80 * vector;

    ++events_[EXC_TAKEN];
    ++statistics_.worlds[secure_ ? 1 : 0].exceptions;
    if (observer_ != nullptr) {
        const unsigned kind = vector == SYNCHRONOUS ? syndrome >> 26 : 0;
        const bool fault =
            vector == SERROR || (vector == SYNCHRONOUS &&
                                 (kind == UNKNOWN || kind == ILLEGAL_STATE || kind >= FETCH_ABORT));
        observer_->took_exception(static_cast<int>(kind << 4 | level << 2 | vector), fault);
        observer_->interrupted();
    }
    pipeline_.skip_to(pipeline_.now() + 1);
    pipeline_.stall(std::max(config_.pipeline.exception, 1U) - 1, Cause::Exception);
}

// What EL1 would get goes to EL2 while that stands in for it.
void Core::trap(unsigned level, Class kind, uint32_t detail) {
    const bool diverted = level == 1 && hypervisor_says(hcr::TGE);
    kind = diverted && kind == FLOAT ? UNKNOWN : kind;
    detail |= kind == FLOAT || kind == WAIT ? kUnconditional : 0;
    rewind();
    take(SYNCHRONOUS, diverted ? 2 : level, uint32_t{kind} << 26 | bit(25) | detail);
    leave();
}

void Core::abort(const Fault& fault, uint64_t address, Access access, bool maintenance) {
    unsigned level = fault.stage2 ? std::max(level_, 2U) : usual_target();
    level = fault.external() && monitor_says(scr::EA) ? 3 : level;
    system_[kOfLevel[level].far] = address;
    if (fault.stage2) {
        system_[HPFAR_EL2] = fault.intermediate >> 12 << 4;
    }
    uint32_t detail = fault.status | bit_if(fault.on_stage1_walk, 7);
    if (access != Access::Fetch) {
        const bool emulable = fault.stage2 && !fault.on_stage1_walk && level == 2;
        detail |= bit_if(access == Access::Write || maintenance, 6) | bit_if(maintenance, 8) |
                  (emulable ? access_syndrome(pipeline_.focus()->word) : 0);
    }
    const unsigned kind = (access == Access::Fetch ? FETCH_ABORT : DATA_ABORT) + (level == level_);
    const unsigned from = level_;
    rewind();
    const uint64_t pc = *cpu_.pc;
    take(SYNCHRONOUS, level, kind << 26 | bit(25) | detail);
    if (access == Access::Fetch) {
        lock_up_if_stuck(pc, from);
    }
    leave();
}

// Its own vector cannot be fetched, and no interrupt can take it to a higher level.
void Core::lock_up_if_stuck(uint64_t pc, unsigned level) {
    const bool rescuable = level < 3 && (monitor_says(scr::IRQ) || monitor_says(scr::FIQ) ||
                                         hypervisor_says(hcr::IMO) || hypervisor_says(hcr::FMO));
    if (*cpu_.pc == pc && level_ == level && !rescuable) {
        const Register syndrome = kOfLevel[level].esr;
        report("lockup", "fetch", pc, {"core", kRegisterRows[syndrome].name, system_[syndrome]});
        activity_ = Activity::LockedUp;
        in_kernel([this] { host_.locked_up = true; });
        runner_.pause();
    }
}

void Core::return_from_exception() {
    if (level_ == 0) {
        undefined();
    }
    uint32_t saved = system_[kOfLevel[level_].spsr];
    const uint64_t target = system_[kOfLevel[level_].elr];
    const unsigned level = field(saved, 3, 2);
    const bool normal = monitor_says(scr::NS);
    if (level > level_ || (saved & 0x12) != 0 || (level == 0 && has_bit(saved, 0)) ||
        (level == 2 && !normal) || (level == 1 && normal && is_set(system_[HCR_EL2], hcr::TGE))) {
        saved = merge(saved, pstate(), 0x1F) | bit(pstate::IL);
    }
    retire();
    pipeline_.stall(config_.pipeline.mispredict, Cause::Exception);
    ++events_[EXC_RETURN];
    if (observer_ != nullptr) {
        observer_->returned(~0U); // which matches no call
        observer_->interrupted();
    }
    set_pstate(saved);
    *cpu_.pc = regime_.untagged(target);
    l1_.reservation = Level1::kNoReservation;
    event_ = true;
    leave();
}

} // namespace twoworlds::a53
