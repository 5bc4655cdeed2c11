// CP14 and CP15. A register is named by CRn, opc1, CRm and opc2, as four hexadecimal digits.
#include <boost/algorithm/string/case_conv.hpp>

#include "cpu/a9/core.h"

namespace twoworlds::a9 {

namespace {

enum Right : uint8_t {
    SECURE_READ = 1,  // only
    SECURE_WRITE = 2, // only
    LOCKABLE = 4,     // its Secure copy, by CP15SDISABLE
    USER_READ = 8,
    USER_WRITE = 16,
};

struct Stored {
    unsigned name;
    Cp15 index;
    const char* label;
    uint32_t writable = ~0U;
    unsigned rights = 0;
    uint32_t reset = 0;
};

constexpr unsigned kSecure = SECURE_READ | SECURE_WRITE;

constexpr std::initializer_list<Stored> kStored = {
    {0x0200, CSSELR, "csselr", 0xF},
    {0x1000, SCTLR, "sctlr", 0x7200'7C07, LOCKABLE, 0x08C5'0078},
    {0x1001, ACTLR, "actlr", 0x3CF, LOCKABLE},
    {0x1002, CPACR, "cpacr", 0xC0F0'0000},
    {0x1010, SCR, "scr", 0x3F, kSecure},
    {0x1011, SDER, "sder", 0x3, kSecure},
    {0x1012, NSACR, "nsacr", 0x7'CC00, SECURE_WRITE},
    {0x1013, VCR, "vcr", 0x1C0, kSecure},
    {0x2000, TTBR0, "ttbr0", 0xFFFF'FFFB, LOCKABLE},
    {0x2001, TTBR1, "ttbr1", 0xFFFF'C07B},
    {0x2002, TTBCR, "ttbcr", 0x37, LOCKABLE},
    {0x3000, DACR, "dacr", ~0U, LOCKABLE},
    {0x5000, DFSR, "dfsr", 0x1CFF},
    {0x5001, IFSR, "ifsr", 0x140F},
    {0x6000, DFAR, "dfar"},
    {0x6002, IFAR, "ifar"},
    {0x7040, PAR, "par"},
    {0xA000, TLB_LOCKDOWN, "tlb_lockdown", 0x3000'0001},
    {0xA020, PRRR, "prrr", ~0U, LOCKABLE, 0x0009'8AA4},
    {0xA021, NMRR, "nmrr", ~0U, LOCKABLE, 0x44E0'48E0},
    {0xC000, VBAR, "vbar", ~0x1FU, LOCKABLE},
    {0xC001, MVBAR, "mvbar", ~0x1FU, kSecure | LOCKABLE},
    {0xC011, VIR, "vir", 0x1C0, kSecure},
    {0xD001, CONTEXTIDR, "contextidr"},
    {0xD002, TPIDRURW, "tpidrurw", ~0U, USER_READ | USER_WRITE},
    {0xD003, TPIDRURO, "tpidruro", ~0U, USER_READ},
    {0xD004, TPIDRPRW, "tpidrprw"},
    {0xF000, POWER_CONTROL, "power_control", 0x701, SECURE_WRITE},
    {0xF001, DIAGNOSTIC, "diagnostic", ~0U, SECURE_WRITE},
    {0xF002, POWER_DIAGNOSTIC, "power_diagnostic", ~0U, SECURE_WRITE},
};

// ID_PFR0 to ID_MMFR3, and ID_ISAR0 to ID_ISAR4.
constexpr std::array<uint32_t, 16> kFeatures{
    0x1231,    0x11,      0x1'0444,    0,           0x10'0103,   0x2000'0000, 0x123'0000,
    0x10'2111, 0x10'1111, 0x1311'2111, 0x2123'2041, 0x1111'2131, 0x1'1142};

// ADFSR, AIFSR, FCSEIDR, and the main TLB's lockdown window.
bool ignores_writes(unsigned name) {
    return name == 0x5010 || name == 0x5011 || name == 0xD000 || name >> 8 == 0xF5;
}

} // namespace

void Core::reset_cp15() {
    nsacr_writer_ = {};
    for (const Stored& stored : kStored) {
        state_.bank(false)[stored.index] = state_.bank(true)[stored.index] = stored.reset;
    }
}

void Core::add_cp15(std::map<std::string, uint64_t>& registers) const {
    for (const Stored& stored : kStored) {
        const std::string label = stored.label;
        if (stored.index < FIRST_UNBANKED) {
            registers[label + "_ns"] = state_.cp15[0][stored.index];
        }
        registers[stored.index < FIRST_UNBANKED ? label + "_s" : label] =
            state_.cp15[1][stored.index];
    }
}

void Core::coprocessor(uint32_t word, bool write) {
    const unsigned name = field(word, 19, 16) << 12 | field(word, 23, 21) << 8 |
                          field(word, 3, 0) << 4 | field(word, 7, 5);
    const unsigned rt = field(word, 15, 12);
    uint32_t value = reg(rt);
    if (!(has_bit(word, 8) ? cp15(name, value, write) : cp14(name, value, write))) {
        undefined();
    }
    if (!write && rt == PC) {
        engine_set_apsr(engine_, value, 0xF000'0000);
    } else if (!write) {
        cpu_.r[rt] = value;
    }
}

bool Core::cp14(unsigned name, uint32_t& value, bool write) {
    const unsigned number = field(name, 15, 12) << 7 | field(name, 2, 0) << 4 | field(name, 7, 4);
    switch (field(name, 11, 8)) {
    case 0:
        if (!state_.privileged() && !DebugUnit::for_user(number, write)) {
            return false;
        }
        if (write) {
            debug_.write(number, value);
        }
        value = debug_.read(number);
        return true;
    case 6: { // ThumbEE, whose state cannot be entered here
        const bool control = name == 0x0600;
        const bool allowed = state_.privileged() || (control ? !write : !has_bit(state_.teecr, 0));
        if (!allowed || (!control && name != 0x1600)) {
            return false;
        }
        uint32_t& stored = control ? state_.teecr : state_.teehbr;
        value = stored = write ? value & (control ? 1 : ~3U) : stored;
        return true;
    }
    case 7: // Jazelle, likewise
        value = 0;
        return state_.privileged();
    default:
        return false;
    }
}

std::optional<uint32_t> Core::read_only_cp15(unsigned name) const {
    const auto geometry = [](const CacheTags& cache) {
        return (cache.sets() - 1) << 13 | (cache.ways() - 1) << 3 | 1;
    };
    const uint32_t selection = state_.cp15[state_.scr(scr::NS) ? 0 : 1][CSSELR];
    switch (name) {
    case 0x0000:
    case 0x0004:
    case 0x0007:
        return config_.midr;
    case 0x0001: // CTR
        return 0x8333'8003;
    case 0x0003: // TLBTR
        return 0x400 | bit_if(config_.tlb.main == 128, 1);
    case 0x0005: // MPIDR
        return 0x8000'0000 | id_;
    case 0x0100: // CCSIDR
        return selection == 0   ? 0x7000'0000 | geometry(l1_.data)
               : selection == 1 ? 0x2000'0000 | geometry(l1_.instructions)
                                : 0;
    case 0x0101: // CLIDR
        return 0x0920'0003;
    case 0xC010: // ISR
        return bit_if(state_.pending_abort != fault::NONE, psr::A) | bit_if(irq.read(), psr::I) |
               bit_if(fiq.read(), psr::F);
    case 0xF400:
        return config_.peripheral_base;
    case 0x0107: // AIDR
    case 0xB000: // there is no preload engine
    case 0xF010: // NEON is never busy
        return 0;
    default:
        if (name >= 0x0010 && name < 0x0030) {
            return kFeatures[(name / 16 - 1) * 8 + name % 8];
        }
        return name < 0x0080 || ignores_writes(name) ? std::optional(0U) : std::nullopt;
    }
}

Refusal Core::cp15_refusal(Cp15 name, unsigned rights, bool write) const {
    if (secure_) {
        const bool secure_copy = name >= FIRST_UNBANKED || !state_.scr(scr::NS);
        return write && secure_copy && cp15_disabled_ && (rights & LOCKABLE) != 0
                   ? Refusal{"CP15", "CP15SDISABLE", 1, "the SLCR's APU_CTRL has locked it"}
                   : Refusal{};
    }
    if ((rights & (write ? SECURE_WRITE : SECURE_READ)) != 0) {
        return Ruling::fixed("CP15", "only Secure code may do that, and no register allows it");
    }
    const bool delegable = (write && name == ACTLR) || name == TLB_LOCKDOWN;
    const unsigned leave = name == ACTLR ? nsacr::SMP : nsacr::TL;
    return delegable && !has_bit(state_.unbanked(NSACR), leave)
               ? nsacr_ruling("bit {} is clear, so only Secure code may do that", leave)
               : Refusal{};
}

bool Core::cp15(unsigned name, uint32_t& value, bool write) {
    const bool privileged = state_.privileged();
    if (name >> 8 == 0x90) {
        if (!pmu_.allows(name % 256, write, privileged)) {
            return false;
        }
        if (write) {
            pmu_.write(name % 256, value);
            drive_pmu_interrupt();
        } else {
            value = pmu_.read(name % 256);
        }
        return true;
    }
    const Stored* stored = std::find_if(kStored.begin(), kStored.end(),
                                        [name](const Stored& s) { return s.name == name; });
    if (stored == kStored.end() && write) {
        return name >> 8 == 0x70 ? maintain_cache(name, value)
               : name >> 8 == 0x80
                   ? maintain_tlb(name, value)
                   : privileged && (ignores_writes(name) || (name == 0xF400 && secure_));
    }
    if (stored == kStored.end()) {
        if (name == 0xC010) {
            catch_up();
        }
        const auto constant = read_only_cp15(name);
        value = constant.value_or(0);
        return privileged && constant;
    }

    const uint32_t delegated = secure_ ? ~0U : state_.unbanked(NSACR);
    const bool secure_copy = stored->index >= FIRST_UNBANKED || !state_.scr(scr::NS);
    if (!privileged && (stored->rights & (write ? USER_WRITE : USER_READ)) == 0) {
        return false;
    }
    if (const Refusal refusal = cp15_refusal(stored->index, stored->rights, write)) {
        report_use(write ? "write" : "read", boost::to_upper_copy(std::string(stored->label)),
                   refusal);
        return false;
    }
    // What the Non-secure world may not change reads as zero, as one, or as the Secure world left
    // it.
    uint32_t zeros = 0;
    uint32_t ones = 0;
    uint32_t kept = 0;
    if (stored->index == CPACR && !secure_) {
        zeros = has_bit(delegated, nsacr::CP10) ? 0 : 0xF0'0000;
        ones = field(delegated, nsacr::ASEDIS, nsacr::D32DIS) << 30;
    } else if (stored->index == ACTLR && !secure_) {
        kept = ~bit(actlr::SMP);
    } else if (stored->index == SCTLR && !secure_copy) {
        kept = bit(sctlr::RR);
        ones = state_.bank(true)[SCTLR] & kept;
    }
    uint32_t& held = state_.bank(secure_copy)[stored->index];
    if (!write) {
        value = (held & ~zeros) | ones;
        return true;
    }
    const uint32_t before =
        std::exchange(held, merge(held, value, stored->writable & ~(zeros | ones | kept)));
    events_[CONTEXT_ID_WRITE] += stored->index == CONTEXTIDR ? 1 : 0;
    if (stored->index == NSACR) {
        nsacr_writer_ = {true, secure_, id_, current_->pc, now()};
    }
    if (held != before) {
        cp15_changed(stored->index);
    }
    return true;
}

void Core::cp15_changed(Cp15 name) {
    switch (name) {
    case SCTLR:
    case ACTLR:
    case TTBCR:
    case DACR:
    case PRRR:
    case NMRR:
    case CONTEXTIDR:
        l1_.smp = has_bit(state_.unbanked(ACTLR), actlr::SMP);
        l1_.forwards = has_bit(state_.unbanked(ACTLR), actlr::FW);
        flush_micro_tlbs();
        refresh();
        break;
    case CPACR:
    case NSACR:
        code_view_changed();
        refresh();
        break;
    case SCR:
        refresh();
        break;
    default:
        break;
    }
}

} // namespace twoworlds::a9
