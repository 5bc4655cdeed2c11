#include "cpu/m33/system_control.h"

namespace twoworlds::m33 {

namespace {

// clang-format off
enum Offset : uint16_t {
    ICTR = 0x004, ACTLR = 0x008, CPPWR = 0x00C, SYST_CSR = 0x010, SYST_CALIB = 0x01C,
    ISER = 0x100, ICER = 0x180, ISPR = 0x200, ICPR = 0x280, IABR = 0x300, ITNS = 0x380,
    IPR = 0x400, IPR_END = 0x5F0,
    CPUID = 0xD00, ICSR = 0xD04, VTOR = 0xD08, AIRCR = 0xD0C, SCR = 0xD10, CCR = 0xD14,
    SHPR = 0xD18, SHCSR = 0xD24, CFSR = 0xD28, HFSR = 0xD2C, DFSR = 0xD30, MMFAR = 0xD34,
    BFAR = 0xD38, AFSR = 0xD3C, ID_PFR0 = 0xD40, CPACR = 0xD88, NSACR = 0xD8C,
    MPU_TYPE = 0xD90, MPU_CTRL = 0xD94, MPU_RNR = 0xD98, MPU_RBAR = 0xD9C, MPU_RLAR_A3 = 0xDB8,
    MPU_MAIR0 = 0xDC0, MPU_MAIR1 = 0xDC4,
    SAU_CTRL = 0xDD0, SAU_TYPE = 0xDD4, SAU_RNR = 0xDD8, SAU_RBAR = 0xDDC, SAU_RLAR = 0xDE0,
    SFSR = 0xDE4, SFAR = 0xDE8, DHCSR = 0xDF0, DEMCR = 0xDFC, STIR = 0xF00,
    FPCCR = 0xF34, FPCAR = 0xF38, FPDSCR = 0xF3C, MVFR0 = 0xF40, MVFR1 = 0xF44, MVFR2 = 0xF48,
    ICIALLU = 0xF50, BPIALL = 0xF78,
};
// clang-format on

constexpr uint32_t kBusFaultStatus = 0xFF00;

struct HandlerBit {
    unsigned position;
    unsigned number;
    ExceptionSet Nvic::* set;
};

constexpr std::initializer_list<HandlerBit> kShcsr = {
    {0, MemManage, &Nvic::active},     {1, BusFault, &Nvic::active},
    {2, HardFault, &Nvic::active},     {3, UsageFault, &Nvic::active},
    {4, SecureFault, &Nvic::active},   {5, NMI, &Nvic::active},
    {7, SVCall, &Nvic::active},        {10, PendSV, &Nvic::active},
    {11, SysTick, &Nvic::active},      {12, UsageFault, &Nvic::pending},
    {13, MemManage, &Nvic::pending},   {14, BusFault, &Nvic::pending},
    {15, SVCall, &Nvic::pending},      {16, MemManage, &Nvic::enabled},
    {17, BusFault, &Nvic::enabled},    {18, UsageFault, &Nvic::enabled},
    {19, SecureFault, &Nvic::enabled}, {20, SecureFault, &Nvic::pending},
    {21, HardFault, &Nvic::pending}};

bool within(uint32_t offset, uint32_t first, uint32_t end) {
    return offset >= first && offset < end;
}

bool is_priority(uint32_t offset) {
    return within(offset, IPR, IPR_END) || within(offset, SHPR, SHCSR);
}

// These have a banked part, and a shared one that lives in the Secure bank.
struct Split {
    uint32_t Bank::* member;
    uint32_t banked;
    uint32_t shared_readable;
    uint32_t shared_writable;
};

std::optional<Split> split_register(uint32_t offset, const State& state, bool secure, bool fpu) {
    const Bank& owner = state.secure_bank;
    const auto when = [](bool allowed, uint32_t bits) { return allowed ? bits : 0; };
    const bool sees_bus_faults = secure || state.nvic.bfhfnmins;
    if (offset == CFSR) {
        const uint32_t shared = when(sees_bus_faults, kBusFaultStatus);
        return Split{&Bank::cfsr, ~kBusFaultStatus, shared, shared};
    }
    if (offset == CCR) {
        using namespace ccr;
        const uint32_t shared = when(sees_bus_faults, bit(BFHFNMIGN));
        return Split{&Bank::ccr,
                     bit(USERSETMPEND) | bit(UNALIGN_TRP) | bit(DIV_0_TRP) | bit(STKOFHFNMIGN),
                     shared | 0x201, shared};
    }
    if (offset == SCR) {
        using namespace scr;
        const uint32_t shared = when(secure, bit(SLEEPDEEPS)) |
                                when(secure || !has_bit(owner.scr, SLEEPDEEPS), bit(SLEEPDEEP));
        return Split{&Bank::scr, bit(SLEEPONEXIT) | bit(SEVONPEND), shared, shared};
    }
    if (offset == FPCCR && fpu) {
        using namespace fpccr;
        const uint32_t open =
            when(sees_bus_faults, bit(HFRDY) | bit(BFRDY)) |
            when(secure, bit(SECURE) | bit(SFRDY) | bit(TS) | bit(CLRONRETS) | bit(LSPENS));
        const bool may_write = secure || has_bit(state.nsacr, 10);
        const uint32_t unlocked = when(secure || !has_bit(owner.fpccr, LSPENS), bit(LSPEN)) |
                                  when(secure || !has_bit(owner.fpccr, CLRONRETS), bit(CLRONRET));
        return Split{&Bank::fpccr, when(may_write, kBanked), open | bit(LSPEN) | bit(CLRONRET),
                     when(may_write, open | unlocked)};
    }
    return std::nullopt;
}

} // namespace

Refusal SystemControl::secure_only(uint32_t offset) {
    const bool barred =
        within(offset, SAU_CTRL, SFAR + 4) || within(offset, ITNS, IPR) || offset == NSACR;
    return barred ? Ruling::fixed("system control space", kOnlySecure) : Refusal{};
}

std::optional<uint32_t> SystemControl::constant(uint32_t offset) const {
    if (within(offset, ID_PFR0, CPACR)) {
        const bool dsp = config_.dsp;
        const std::array<uint32_t, 18> features{0x30,
                                                0x210,
                                                0x0020'0000,
                                                0,
                                                0x0010'1F40,
                                                0,
                                                0x0100'0000,
                                                0,
                                                0x0110'1110,
                                                dsp ? 0x0221'2000U : 0x0221'1000U,
                                                dsp ? 0x2023'2232U : 0x2011'2232U,
                                                dsp ? 0x0111'1131U : 0x0111'1110U,
                                                0x0131'0132,
                                                0,
                                                0,
                                                0x8000'C000,
                                                0,
                                                0};
        return features[(offset - ID_PFR0) / 4];
    }
    switch (offset) {
    case ICTR:
        return (config_.irqs - 1) / 32;
    case CPUID:
        return config_.cpuid;
    case MPU_TYPE:
        return config_.mpu_regions << 8;
    case SAU_TYPE:
        return secure_ ? config_.sau_regions : 0;
    case MVFR0:
        return config_.fpu ? 0x1011'0021 : 0;
    case MVFR1:
        return config_.fpu ? 0x1100'0011 : 0;
    case MVFR2:
        return config_.fpu ? 0x40 : 0;
    case ACTLR:
    case CPPWR:
    case AFSR:
    case DHCSR: // no debugger is attached
    case FPCCR: // without an FPU
    case STIR:
        return 0;
    default:
        // The architecture's cache maintenance has nothing to maintain.
        return offset >= ICIALLU && offset <= BPIALL ? std::optional(0U) : std::nullopt;
    }
}

std::optional<SystemControl::Cell> SystemControl::region_cell(uint32_t offset) {
    if (offset == SAU_RBAR || offset == SAU_RLAR) {
        if (!secure_ || state_.sau.rnr >= state_.sau.regions.size()) {
            return Cell{&nothing_, 0};
        }
        Region& region = state_.sau.regions[state_.sau.rnr];
        return offset == SAU_RBAR ? Cell{&region.rbar, ~0x1FU, false, &region.rbar_writer}
                                  : Cell{&region.rlar, ~0x1CU, false, &region.rlar_writer};
    }
    if (offset >= MPU_RBAR && offset <= MPU_RLAR_A3) {
        Mpu& mpu = bank_.mpu;
        const unsigned alias = (offset - MPU_RBAR) / 8;
        const unsigned number = alias == 0 ? mpu.rnr : merge(mpu.rnr, alias, 3);
        if (number >= mpu.regions.size()) {
            return Cell{&nothing_, 0};
        }
        Region& region = mpu.regions[number];
        return (offset - MPU_RBAR) % 8 == 0 ? Cell{&region.rbar, ~0U, false, &region.rbar_writer}
                                            : Cell{&region.rlar, ~0x10U};
    }
    return std::nullopt;
}

std::optional<SystemControl::Cell> SystemControl::cell(uint32_t offset) {
    const uint32_t secure_only = secure_ ? ~0U : 0;
    const uint32_t fault_owner = secure_ || nvic_.bfhfnmins ? ~0U : 0;
    const uint32_t with_fpu = config_.fpu ? ~0U : 0;
    switch (offset) {
    case VTOR:
        return Cell{&bank_.vtor, ~0x7FU};
    case HFSR:
        return Cell{&state_.hfsr, fault_owner, true};
    case DFSR:
        return Cell{&state_.dfsr, ~0U, true};
    case MMFAR:
        return Cell{&bank_.mmfar, ~0U};
    case BFAR:
        return Cell{&state_.bfar, fault_owner};
    case CPACR:
        return Cell{&bank_.cpacr, with_fpu & 0x00F0'0000};
    case NSACR:
        return Cell{&state_.nsacr, with_fpu & secure_only & 0xC00, false, &state_.nsacr_writer};
    case MPU_CTRL:
        return Cell{&bank_.mpu.ctrl, 7, false, &bank_.mpu.ctrl_writer};
    case MPU_RNR:
        return Cell{&bank_.mpu.rnr, 0xFF};
    case MPU_MAIR0:
        return Cell{&bank_.mpu.mair0, ~0U};
    case MPU_MAIR1:
        return Cell{&bank_.mpu.mair1, ~0U};
    case SAU_CTRL:
        return Cell{&state_.sau.ctrl, secure_only & 3, false, &state_.sau.ctrl_writer};
    case SAU_RNR:
        return Cell{&state_.sau.rnr, secure_only & 0xFF};
    case SFSR:
        return Cell{&state_.sfsr, secure_only, true};
    case SFAR:
        return Cell{&state_.sfar, secure_only};
    case DEMCR:
        return Cell{&state_.dwt.demcr, bit(24)};
    case FPCAR:
        return Cell{&bank_.fpcar, with_fpu & ~7U};
    case FPDSCR:
        return Cell{&bank_.fpdscr, with_fpu & 0x07C0'0000};
    default:
        return region_cell(offset);
    }
}

// Non-secure code sees only the exceptions that are its own.
bool SystemControl::visible(Exception exception) const {
    return exception.number() < FirstIrq + config_.irqs &&
           (secure_ || !nvic_.targets_secure(exception)) &&
           (secure_ || exception.number() != HardFault || nvic_.bfhfnmins);
}

void SystemControl::pend(Exception exception) {
    if (visible(exception) && !nvic_.pending[exception]) {
        nvic_.pending.set(exception, true);
        pended = exception;
    }
}

uint32_t SystemControl::read_irq_bits(uint32_t offset) const {
    const std::array<const ExceptionSet*, 6> sets{&nvic_.enabled, &nvic_.enabled,
                                                  &nvic_.pending, &nvic_.pending,
                                                  &nvic_.active,  &nvic_.non_secure};
    const unsigned first = offset % 0x80 * 8;
    uint32_t bits = 0;
    for (unsigned line = first; line < std::min(first + 32, config_.irqs); ++line) {
        const Exception irq = Exception::irq(line);
        bits |= bit_if(visible(irq) && (*sets[(offset - ISER) / 0x80])[irq], line % 32);
    }
    return offset >= ITNS && !secure_ ? 0 : bits;
}

// Only the first interrupt that a write was refused is named.
void SystemControl::refuse_irq(unsigned line) {
    if (refusal || line >= config_.irqs || visible(Exception::irq(line))) {
        return;
    }
    const uint32_t itns = SystemControl(state_, config_, true).read_irq_bits(ITNS + line / 32 * 4);
    refusal = {"NVIC", "NVIC_ITNS",
               itns,   "the bit of IRQ {} is clear, so it is Secure",
               line,   &state_.itns_writers[line / 32]};
}

void SystemControl::write_irq_bits(uint32_t offset, uint32_t value) {
    const uint32_t array = offset & ~0x7FU;
    const unsigned first = offset % 0x80 * 8;
    for (unsigned line = first; line < std::min(first + 32, config_.irqs); ++line) {
        const Exception irq = Exception::irq(line);
        const bool one = has_bit(value, line % 32);
        if (array == ITNS && secure_) {
            nvic_.non_secure.set(irq, one);
            state_.itns_writers[line / 32] = writer;
        } else if (!one) {
            continue;
        } else if (!visible(irq)) {
            refuse_irq(line);
        } else if (array == ISER || array == ICER) {
            nvic_.enabled.set(irq, array == ISER);
        } else if (array == ISPR) {
            pend(irq);
        } else if (array == ICPR && (!nvic_.asserted[irq] || nvic_.active[irq])) {
            nvic_.pending.set(irq, false);
        }
    }
}

uint8_t* SystemControl::priority_byte(uint32_t offset) {
    const unsigned number = offset >= SHPR ? MemManage + offset - SHPR : FirstIrq + offset - IPR;
    const bool reserved = (number > SecureFault && number < SVCall) || number == 13;
    if (reserved || number >= FirstIrq + config_.irqs || !visible({number, secure_})) {
        return nullptr;
    }
    return &nvic_.priority[Exception(number, secure_).slot()];
}

uint32_t SystemControl::read_icsr() const {
    const unsigned pending = nvic_.most_urgent().number(); // only Armv8.1-M hides a Secure one
    const Exception nmi{NMI, true};
    return state_.ipsr | bit_if(!nvic_.active.several(), 11) | pending << 12 |
           bit_if(nvic_.pending.any_irq(), 22) | bit_if(nvic_.pending[{SysTick, secure_}], 26) |
           bit_if(nvic_.pending[{PendSV, secure_}], 28) |
           bit_if(visible(nmi) && nvic_.pending[nmi], 31);
}

void SystemControl::write_icsr(uint32_t value) {
    for (const auto& [number, set_bit] : {std::pair{NMI, 31}, {PendSV, 28}, {SysTick, 26}}) {
        const Exception exception{number, secure_};
        if (has_bit(value, set_bit)) {
            pend(exception);
        } else if (has_bit(value, set_bit - 1) && visible(exception)) {
            nvic_.pending.set(exception, false);
        }
    }
}

void SystemControl::write_aircr(uint32_t value) {
    if (field(value, 31, 16) != 0x05FA) {
        return;
    }
    reset_requested = has_bit(value, 2) && (secure_ || !state_.sysresetreqs);
    nvic_.prigroup[secure_ ? 1 : 0] = field(value, 10, 8);
    if (secure_) {
        state_.sysresetreqs = has_bit(value, 3);
        nvic_.bfhfnmins = has_bit(value, 13);
        nvic_.pris = has_bit(value, 14);
    }
}

uint32_t SystemControl::access_shcsr(std::optional<uint32_t> written) {
    uint32_t value = 0;
    for (const auto& [position, number, set] : kShcsr) {
        const Exception exception{number, secure_};
        if (!visible(exception)) {
            continue;
        }
        const bool read_only = set == &Nvic::active && number <= HardFault;
        if (written && !read_only) {
            (nvic_.*set).set(exception, has_bit(*written, position));
        }
        value |= bit_if((nvic_.*set)[exception], position);
    }
    return value;
}

std::optional<uint32_t> SystemControl::read(uint32_t offset) {
    if (offset >= SYST_CSR && offset <= SYST_CALIB) {
        return bank_.systick.read(offset - SYST_CSR);
    }
    if (within(offset, ISER, IPR)) {
        return read_irq_bits(offset);
    }
    if (is_priority(offset)) {
        uint32_t value = 0;
        for (unsigned byte = 0; byte < 4; ++byte) {
            const uint8_t* priority = priority_byte(offset + byte);
            value |= priority != nullptr ? uint32_t{*priority} << (8 * byte) : 0;
        }
        return value;
    }
    if (offset == ICSR) {
        return read_icsr();
    }
    if (offset == SHCSR) {
        return access_shcsr(std::nullopt);
    }
    if (offset == AIRCR) {
        return 0xFA05'0000 | nvic_.prigroup[secure_ ? 1 : 0] << 8 | bit_if(nvic_.bfhfnmins, 13) |
               bit_if(secure_ && state_.sysresetreqs, 3) | bit_if(secure_ && nvic_.pris, 14);
    }
    if (const auto split = split_register(offset, state_, secure_, config_.fpu)) {
        return (bank_.*split->member & split->banked) |
               (state_.secure_bank.*split->member & split->shared_readable);
    }
    if (const auto plain = cell(offset)) {
        return *plain->value & plain->mask;
    }
    return constant(offset);
}

bool SystemControl::write(uint32_t offset, uint32_t value, uint32_t lanes) {
    const auto store = [&](uint32_t& to, uint32_t mask, bool clears) {
        to = clears ? to & ~(value & mask & lanes) : merge(to, value, mask & lanes);
    };
    refusal = secure_ ? Refusal{} : secure_only(offset);
    if (offset >= SYST_CSR && offset <= SYST_CALIB) {
        bank_.systick.write(offset - SYST_CSR, value);
    } else if (within(offset, ISER, IPR)) {
        write_irq_bits(offset, merge(offset >= ITNS ? read_irq_bits(offset) : 0, value, lanes));
    } else if (is_priority(offset)) {
        for (unsigned byte = 0; byte < 4; ++byte) {
            uint8_t* priority = priority_byte(offset + byte);
            if (priority != nullptr && has_bit(lanes, 8 * byte)) {
                *priority = (value >> (8 * byte)) & config_.priority_mask();
            } else if (offset < IPR_END && field(value & lanes, 8 * byte + 7, 8 * byte) != 0) {
                refuse_irq(offset + byte - IPR);
            }
        }
    } else if (offset == ICSR) {
        write_icsr(value);
    } else if (offset == SHCSR) {
        access_shcsr(merge(access_shcsr(std::nullopt), value, lanes));
    } else if (offset == AIRCR) {
        write_aircr(value);
    } else if (offset == STIR) {
        if (field(value, 8, 0) < config_.irqs) {
            refuse_irq(field(value, 8, 0));
            pend(Exception::irq(field(value, 8, 0)));
        }
    } else if (const auto split = split_register(offset, state_, secure_, config_.fpu)) {
        store(bank_.*split->member, split->banked, offset == CFSR);
        store(state_.secure_bank.*split->member, split->shared_writable, offset == CFSR);
    } else if (const auto plain = cell(offset)) {
        store(*plain->value, plain->mask, plain->write_clears);
        if (plain->writer != nullptr && plain->mask != 0) {
            *plain->writer = writer;
        }
        protection_changed = offset >= MPU_CTRL && offset <= SAU_RLAR;
    } else {
        return constant(offset).has_value();
    }
    nvic_.update();
    return true;
}

} // namespace twoworlds::m33
