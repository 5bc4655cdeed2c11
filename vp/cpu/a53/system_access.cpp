// MRS and MSR: who may, what traps, and what follows from a write.
#include "cpu/a53/core.h"

namespace twoworlds::a53 {

namespace {

// That is undefined, whatever would trap the register.
bool goes_other_way(const Key& key, bool write) {
    switch (key.all) {
    case key_of(2, 0, 1, 0, 4):  // OSLAR_EL1
    case key_of(3, 3, 9, 12, 4): // PMSWINC_EL0
        return !write;
    case key_of(2, 0, 1, 0, 0):  // MDRAR_EL1
    case key_of(2, 0, 1, 1, 4):  // OSLSR_EL1
    case key_of(2, 0, 7, 14, 6): // DBGAUTHSTATUS_EL1
    case key_of(2, 3, 0, 1, 0):  // MDCCSR_EL0
    case key_of(3, 0, 4, 2, 2):  // CurrentEL
    case key_of(3, 3, 9, 12, 6): // PMCEID0_EL0
    case key_of(3, 3, 9, 12, 7):
        return write;
    default:
        return false;
    }
}

} // namespace

// Of the system instruction in focus.
void Core::trap_if(bool condition, unsigned level) {
    if (condition) {
        const uint32_t word = pipeline_.focus()->word;
        const Key key(word);
        trap(level, SYSTEM,
             key.op0 << 20 | key.op2 << 17 | key.op1 << 14 | key.crn << 10 |
                 field(word, 4, 0) << 5 | key.crm << 1 | field(word, 21, 21));
    }
}

void Core::trap_el0_unless(sctlr::Bit permission) {
    trap_if(level_ == 0 && !is_set(system_[SCTLR_EL1], permission), 1);
}

void Core::trap_debug(mdcr::Bit n) {
    const uint64_t control = system_[MDCR_EL2];
    trap_if(in_guest() && (is_set(control, n) || is_set(control, mdcr::TDE)), 2);
    trap_guest_if(hcr::TGE);
    trap_if(level_ < 3 && is_set(system_[MDCR_EL3], n == mdcr::TDRA ? mdcr::TDA : n), 3);
}

void Core::access_register(const Instruction& instruction, bool write) {
    const Key key(instruction.word);
    const unsigned target = field(instruction.word, 4, 0);
    uint64_t value = write ? x(target) : 0;
    if (key.op0 == 3 && (key.crn == 11 || key.crn == 15) && level_ == 1) {
        trap_guest_if(hcr::TIDCP);
    }
    bool exists = false;
    if (level_ < key.level() || goes_other_way(key, write)) {
        if (key.level() == 3 && instruction.row < kRegisterCount) {
            report("denied", "use", pc(), Ruling::fixed("core", "only EL3 may use it"),
                   kRegisterRows[instruction.row].name);
        }
    } else if (instruction.row < kRegisterCount) {
        exists = access_stored(static_cast<Register>(instruction.row), value, write);
    } else if (key.op0 == 2) {
        exists = access_debug(key, value, write);
    } else if (Pmu::has(key)) {
        exists = access_pmu(key, value, write);
    } else if (key.crn == 14) {
        exists = access_timer(key, value, write);
    } else if (key.crn == 4) {
        exists = access_special(key, value, write);
    } else if (const auto identity = write ? std::nullopt : identify(key)) {
        value = *identity;
        exists = true;
    }
    if (!exists) {
        undefined();
    }
    if (!write) {
        set_x(target, value);
    }
}

void Core::apply_guard(Register row, bool write) {
    switch (kRegisterRows[row].guard) {
    case Guard::Memory:
        trap_guest_if(write ? hcr::TVM : hcr::TRVM);
        break;
    case Guard::Auxiliary:
        trap_guest_if(hcr::TACR);
        break;
    case Guard::Private: {
        static const std::map<Register, unsigned> kEnables{{CPUACTLR_EL1, 0},
                                                           {CPUECTLR_EL1, 1},
                                                           {L2CTLR_EL1, 4},
                                                           {L2ECTLR_EL1, 5},
                                                           {L2ACTLR_EL1, 6}};
        if (write && kEnables.count(row) != 0) {
            trap_if(in_guest() && !is_set(system_[ACTLR_EL2], kEnables.at(row)), 2);
            trap_if(level_ < 3 && !is_set(system_[ACTLR_EL3], kEnables.at(row)), 3);
        }
        break;
    }
    case Guard::CacheChoice:
        trap_guest_if(hcr::TID2);
        break;
    case Guard::FloatControl:
        trap_if(in_guest() && is_set(system_[CPTR_EL2], cptr::TCPAC), 2);
        trap_if(level_ < 3 && is_set(system_[CPTR_EL3], cptr::TCPAC), 3);
        break;
    case Guard::Debug:
        trap_debug(mdcr::TDA);
        break;
    case Guard::DebugPower:
        trap_debug(mdcr::TDOSA);
        break;
    case Guard::OwnThread:
        if (write && level_ == 0) {
            undefined();
        }
        break;
    case Guard::None:
        break;
    }
}

bool Core::access_stored(Register row, uint64_t& value, bool write) {
    if (row == SP_EL0 && !own_stack_) {
        return false;
    }
    apply_guard(row, write);
    uint64_t& stored = system_[row];
    if (!write) {
        value = stored;
        return true;
    }
    const uint64_t writable = kRegisterRows[row].writable;
    const uint64_t changed = (stored ^ value) & writable;
    stored ^= changed;
    const unsigned crn = Key(pipeline_.focus()->word).crn;
    if (changed != 0 && (crn == 1 || crn == 2 || crn == 10)) {
        refresh();
    }
    constexpr uint64_t kSteps = 1, kBreaks = 1 << 15;
    if (row == SCR_EL3) {
        scr_writer_ = {true, true, id_, pc(), now()};
    } else if (row == CONTEXTIDR_EL1) {
        ++events_[CID_WRITE_RETIRED];
    } else if (row == MDSCR_EL1 && (changed & value & (kSteps | kBreaks)) != 0) {
        report("unmodelled", "use", pc(), {"self-hosted debug"}, "MDSCR_EL1");
    } else if (row == RMR_EL3 && is_set(value, 1)) {
        power_on(reset_vector_);
    }
    return true;
}

bool Core::access_special(const Key& key, uint64_t& value, bool write) {
    switch (key.all) {
    case key_of(3, 0, 4, 2, 0): // SPSel
        if (write) {
            set_pstate(merge(pstate(), value, 1));
        }
        value = own_stack_ ? 1 : 0;
        return true;
    case key_of(3, 0, 4, 2, 2): // CurrentEL
        value = level_ << 2;
        return true;
    case key_of(3, 3, 4, 2, 0): // NZCV
        if (write) {
            engine64_set_nzcv(engine_, value);
        }
        value = engine64_nzcv(engine_);
        return true;
    case key_of(3, 3, 4, 2, 1): // DAIF
        trap_el0_unless(sctlr::UMA);
        value = masks_ = write ? value & pstate::kMasks : masks_;
        if (write && due_interrupt()) {
            alert();
        }
        return true;
    case key_of(3, 3, 4, 4, 0): // FPCR
    case key_of(3, 3, 4, 4, 1): // FPSR
        if (float_trap_ != 0) {
            trap(float_trap_, FLOAT);
        }
        if (write) {
            (key.op2 == 0 ? engine64_set_fpcr : engine64_set_fpsr)(engine_, value);
        }
        value = (key.op2 == 0 ? engine64_fpcr : engine64_fpsr)(engine_);
        return true;
    default:
        return false;
    }
}

bool Core::access_timer(const Key& key, uint64_t& value, bool write) {
    const auto guard = [&](uint64_t el0_enables, std::optional<unsigned> el1_enable) {
        trap_if(level_ == 0 && (system_[CNTKCTL_EL1] & el0_enables) == 0, 1);
        trap_if(el1_enable && in_guest() && !is_set(system_[CNTHCTL_EL2], *el1_enable), 2);
    };
    Timers::Name name = Timers::Physical;
    switch (key.all & ~7U) {
    case key_of(3, 3, 14, 0, 0):
        if (key.op2 > 2 || (write && (key.op2 != 0 || level_ != 3))) {
            return false;
        }
        guard(key.op2 == 0 ? 3 : key.op2, key.op2 == 1 ? std::optional(0U) : std::nullopt);
        timers_.frequency = write ? value : timers_.frequency;
        value = key.op2 == 0
                    ? timers_.frequency
                    : timers_.count(key.op2 == 1 ? Timers::Physical : Timers::Virtual, now());
        return true;
    case key_of(3, 3, 14, 2, 0):
        guard(bit(9), 1);
        break;
    case key_of(3, 3, 14, 3, 0):
        guard(bit(8), std::nullopt);
        name = Timers::Virtual;
        break;
    case key_of(3, 4, 14, 0, 0):
        name = Timers::Virtual;
        break;
    case key_of(3, 4, 14, 2, 0):
        name = Timers::Hypervisor;
        break;
    case key_of(3, 7, 14, 2, 0):
        if (!secure_) {
            report("denied", "use", pc(), Ruling::fixed("core", "only Secure code may use it"),
                   "the Secure timer");
            return false;
        }
        trap_if(level_ == 1 && !monitor_says(scr::ST), 3);
        name = Timers::Secure;
        break;
    default:
        return false;
    }
    const bool offset = key.crm == 0;
    if (offset ? key.op2 != 3 : key.op2 > 2) {
        return false;
    }
    if (write) {
        catch_up(); // so that an interrupt that was due is not lost
    }
    CountTimer& timer = timers_[name];
    const uint64_t count = timers_.count(name, now());
    uint64_t& wide = offset ? timers_.virtual_offset : timer.compare;
    if (!write) {
        value = key.op2 >= 2 ? wide
                             : (key.op2 == 1 ? timer.read_control(count) : timer.remaining(count));
        return true;
    }
    if (key.op2 >= 2) {
        wide = value;
    } else {
        key.op2 == 1 ? timer.write_control(value) : timer.set_remaining(count, value);
    }
    if (timers_.outdated(reached_)) {
        in_kernel([this] { timers_.request_update(); });
    }
    return true;
}

bool Core::access_pmu(const Key& key, uint64_t& value, bool write) {
    const uint64_t control = in_guest() ? system_[MDCR_EL2] : 0;
    if (write && level_ == 0 && key.all == key_of(3, 3, 9, 14, 0)) { // PMUSERENR_EL0
        return false;
    }
    trap_if(level_ == 0 && !pmu_.open_to_el0(key, write), 1);
    trap_if(is_set(control, mdcr::TPM) ||
                (is_set(control, mdcr::TPMCR) && key.all == key_of(3, 3, 9, 12, 0)),
            2);
    trap_if(level_ < 3 && is_set(system_[MDCR_EL3], mdcr::TPM), 3);
    if (write) {
        alert();
    }
    return pmu_.access(key, value, write);
}

// The registers of breakpoints and watchpoints keep their values, and do nothing more.
bool Core::access_debug(const Key& key, uint64_t& value, bool write) {
    constexpr unsigned kBreakpoints = 6, kWatchpoints = 4;
    constexpr unsigned kLock = key_of(2, 0, 1, 0, 4), kClaims = key_of(2, 0, 7, 9, 6);
    if (key.op1 == 0 && key.crn == 0 && key.op2 >= 4) {
        if (key.crm >= (key.op2 < 6 ? kBreakpoints : kWatchpoints)) {
            return false;
        }
        trap_debug(mdcr::TDA);
        value = debug_[key.all] = write ? value : debug_[key.all];
        return true;
    }
    switch (key.all) {
    case kLock:
        trap_debug(mdcr::TDOSA);
        debug_[kLock] = ~value & 1; // locked at reset
        return true;
    case key_of(2, 0, 1, 1, 4): // OSLSR_EL1
        trap_debug(mdcr::TDOSA);
        value = debug_[kLock] != 0 ? 8 : 0xA;
        return true;
    case key_of(2, 0, 1, 0, 0): // MDRAR_EL1
        trap_debug(mdcr::TDRA);
        return true;
    case key_of(2, 0, 7, 8, 6): // sets claims
    case kClaims:
        trap_debug(mdcr::TDA);
        debug_[kClaims] = merge(debug_[kClaims], key.all == kClaims ? 0 : 0xFF, value);
        value = key.all == kClaims ? debug_[kClaims] : 0xFF;
        return true;
    case key_of(2, 0, 7, 14, 6): // DBGAUTHSTATUS_EL1
        trap_debug(mdcr::TDA);
        value = 0xAA;
        return true;
    case key_of(2, 3, 0, 1, 0): // the channel to a debugger, which is always empty
    case key_of(2, 3, 0, 4, 0):
    case key_of(2, 3, 0, 5, 0):
        trap_if(level_ == 0 && is_set(system_[MDSCR_EL1], 12), 1);
        trap_debug(mdcr::TDA);
        return true;
    default:
        return false;
    }
}

} // namespace twoworlds::a53
