// The instructions that the core runs itself, all in their Arm encodings.
#include "cpu/a9/core.h"
#include "debug/semihosting.h"

namespace twoworlds::a9 {

namespace {

uint32_t rotated(uint32_t value, unsigned by) {
    return by % 32 == 0 ? value : value >> by | value << (32 - by);
}

uint32_t immediate_of(uint32_t word) { return rotated(field(word, 7, 0), 2 * field(word, 11, 8)); }

// Where the words of an LDM, STM, SRS or RFE begin, and what their base becomes.
std::pair<uint32_t, uint32_t> span_of(uint32_t word, uint32_t base, unsigned words) {
    const bool up = has_bit(word, 23);
    const uint32_t end = up ? base + 4 * words : base - 4 * words;
    return {(up ? base : end) + (has_bit(word, 24) == up ? 4 : 0), has_bit(word, 21) ? end : base};
}

} // namespace

void Core::emulate(const Instruction& instruction) {
    if (!passes(instruction)) {
        return;
    }
    focus(instruction);
    lane_->wary = 1;
    const uint32_t word = instruction.word;
    const uint32_t control = state_.control;
    const auto require = [this](bool allowed) {
        if (!allowed) {
            undefined();
        }
    };
    switch (instruction.op) {
    case Op::Plain:
    case Op::Nop:
        break;
    case Op::Preload: {
        const uint32_t offset = has_bit(word, 25) ? shifted_register(word) : field(word, 11, 0);
        preload(reg(field(word, 19, 16)) + (has_bit(word, 23) ? offset : 0 - offset));
        break;
    }
    case Op::LoadExclusive:
    case Op::StoreExclusive:
        exclusive(instruction);
        break;
    case Op::ClearExclusive:
        l1_.clear_reservation();
        break;
    case Op::Swap:
        require(has_bit(state_.ruling()[SCTLR], sctlr::SW));
        swap(word);
        break;
    case Op::Sev:
        send_event();
        break;
    case Op::Mrs:
        require(!has_bit(word, 22) || state_.has_spsr());
        set_reg(field(word, 15, 12), has_bit(word, 22) ? state_.banked(state_.mode()).spsr
                                                       : engine_apsr(engine_) | control);
        break;
    case Op::ReadCoprocessor:
    case Op::WriteCoprocessor:
        coprocessor(word, instruction.op == Op::WriteCoprocessor);
        break;
    case Op::ReadFloatSystem:
    case Op::WriteFloatSystem:
        report_forbidden_extensions(VFP);
        require(state_.privileged() && float_accessible());
        float_system_register(word, instruction.op == Op::WriteFloatSystem);
        break;
    case Op::DataBarrier:
        barrier(has_bit(word, 4) ? DMB : DSB);
        break;
    case Op::Isb:
        barrier(ISB);
        break;
    case Op::Srs:
    case Op::Rfe:
        require(instruction.op == Op::Srs ? state_.has_spsr() : state_.privileged());
        store_or_restore_return(word, instruction.op == Op::Srs);
        break;
    case Op::Msr:
        require(!has_bit(word, 22) || state_.has_spsr());
        move_to_status(word);
        break;
    case Op::Cps:
        change_state(word);
        break;
    case Op::Setend:
        write_cpsr(word, bit(psr::E));
        break;
    case Op::UserMultiple:
        require(state_.has_spsr());
        user_multiple(word);
        break;
    case Op::ReturnWithResult:
        require(state_.has_spsr());
        return_from_exception(result_of(word), state_.banked(state_.mode()).spsr);
    case Op::Wfi:
    case Op::Wfe:
        pipeline_.await_writes(Cause::Barrier);
        activity_ =
            instruction.op == Op::Wfi ? Activity::AwaitingInterrupt : Activity::AwaitingEvent;
        retire();
        leave();
    case Op::Svc:
        supervisor_call(word);
        break;
    case Op::Smc:
        require(state_.privileged());
        retire();
        take(Vector::Call, true);
        leave();
    case Op::Bkpt:
        debug_.entered(DebugUnit::BKPT_INSTRUCTION);
        prefetch_abort(fault::DEBUG, instruction.pc);
    case Op::Undefined:
        undefined();
    }
    if (field(control ^ state_.control, 4, 0) != 0) {
        pipeline_.stall(config_.pipeline.mispredict,
                        Cause::Exception); // a new mode is never foreseen
    }
    if (has_bit(control ^ state_.control, psr::E)) {
        retire();
        leave();
    }
}

void Core::barrier(PmuEvent kind) {
    ++events_[kind];
    if (kind == ISB) {
        fetched_.valid = false;
        pipeline_.stall(config_.pipeline.mispredict, Cause::Barrier);
    } else {
        pipeline_.await_writes(Cause::Barrier);
    }
}

uint32_t Core::reg(unsigned n) const {
    return n == PC ? current_->pc + (*cpu_.thumb != 0 ? 4 : 8) : cpu_.r[n];
}

// The PC as a destination is unpredictable wherever this is used.
void Core::set_reg(unsigned n, uint32_t value) {
    if (n != PC) {
        cpu_.r[n] = value;
    }
}

uint32_t& Core::user_reg(unsigned n) {
    if (n == SP || n == LR) {
        return n == SP ? state_.banked(USER).sp : state_.banked(USER).lr;
    }
    return n >= 8 && state_.mode() == FIQ ? state_.other_high[n - 8] : cpu_.r[n];
}

uint32_t Core::shifted_register(uint32_t word) const {
    const uint32_t value = reg(field(word, 3, 0));
    const unsigned by = field(word, 11, 7);
    switch (field(word, 6, 5)) {
    case 0:
        return value << by;
    case 1:
        return by == 0 ? 0 : value >> by;
    case 2:
        return static_cast<int32_t>(value) >> (by == 0 ? 31 : by);
    default:
        return by == 0 ? value >> 1 | field(engine_apsr(engine_), 29, 29) << 31
                       : rotated(value, by);
    }
}

uint32_t Core::result_of(uint32_t word) const {
    const uint32_t a = reg(field(word, 19, 16));
    const uint32_t b = has_bit(word, 25) ? immediate_of(word) : shifted_register(word);
    const uint32_t carry = field(engine_apsr(engine_), 29, 29);
    const std::array<uint32_t, 16> results{
        a & b, a ^ b, a - b, b - a,  a + b, a + b + carry, a + ~b + carry, b + ~a + carry, 0, 0, 0,
        0,     a | b, b,     a & ~b, ~b};
    return results[field(word, 24, 21)];
}

uint32_t Core::move_datum(uint32_t address, uint32_t value, unsigned size, bool write) {
    const auto ordered = [&](uint32_t datum) {
        return has_bit(state_.control, psr::E) ? __builtin_bswap32(datum) >> (32 - 8 * size)
                                               : datum;
    };
    return ordered(access(*current_, address, ordered(value), size, write));
}

// In the same instant as the load.
void Core::reserve(uint32_t address) {
    if (const auto mapping = peek_mapping(address, Purpose::Read)) {
        l1_.reserve(address + mapping->offset, mapping->attributes.secure);
    }
}

// All waiting is done before the test, so that nothing comes between it and the store.
bool Core::still_reserved(uint32_t address) {
    const Mapping mapping = translate_or_abort(address, true, state_.privileged());
    const uint32_t physical = address + mapping.offset;
    if (l1_.find_ready(physical, mapping.attributes.secure, true) == CacheTags::kNoSlot) {
        pipeline_.await_writes(Cause::Store);
        catch_up();
    }
    const bool reserved = l1_.reserved(physical, mapping.attributes.secure);
    l1_.clear_reservation();
    return reserved;
}

void Core::exclusive(const Instruction& instruction) {
    static constexpr std::array<unsigned, 4> kSizes{4, 8, 1, 2};
    const uint32_t word = instruction.word;
    const unsigned size = kSizes[field(word, 22, 21)];
    const unsigned piece = std::min(size, 4U);
    const uint32_t address = reg(field(word, 19, 16)) + instruction.offset;
    if (address % size != 0) {
        data_abort(fault::ALIGNMENT, address, instruction.stores);
    }
    if (instruction.loads) {
        const uint32_t first = move_datum(address, 0, piece, false);
        reserve(address);
        if (size == 8) {
            set_reg(instruction.second, move_datum(address + 4, 0, 4, false));
        }
        set_reg(field(word, 15, 12), first);
        return;
    }
    const bool reserved = still_reserved(address);
    if (reserved) {
        move_datum(address, reg(field(word, 3, 0)), piece, true);
        if (size == 8) {
            move_datum(address + 4, reg(instruction.second), 4, true);
        }
    }
    ++events_[reserved ? EXCLUSIVE_PASS : EXCLUSIVE_FAIL];
    set_reg(field(word, 15, 12), reserved ? 0 : 1);
}

// As an exclusive pair that starts again when it fails.
void Core::swap(uint32_t word) {
    const unsigned size = has_bit(word, 22) ? 1 : 4;
    const uint32_t address = reg(field(word, 19, 16));
    const uint32_t old = move_datum(address, 0, size, false);
    reserve(address);
    if (!still_reserved(address)) {
        rewind();
        pipeline_.restart(pipeline_.now() + 1);
        leave();
    }
    move_datum(address, reg(field(word, 3, 0)), size, true);
    set_reg(field(word, 15, 12), old);
}

void Core::user_multiple(uint32_t word) {
    const bool loads = has_bit(word, 20);
    const bool returns = loads && has_bit(word, PC);
    const unsigned base = field(word, 19, 16);
    auto [address, end] = span_of(word, reg(base), __builtin_popcount(field(word, 15, 0)));
    std::array<uint32_t, 16> values{};
    for (unsigned n = 0; n <= PC; ++n) {
        if (has_bit(word, n)) {
            values[n] = move_datum(address, n == PC ? reg(PC) : user_reg(n), 4, !loads);
            address += 4;
        }
    }
    set_reg(base, end);
    for (unsigned n = 0; loads && n < PC; ++n) {
        if (has_bit(word, n)) {
            (returns ? cpu_.r[n] : user_reg(n)) = values[n];
        }
    }
    if (returns) {
        return_from_exception(values[PC], state_.banked(state_.mode()).spsr);
    }
}

void Core::store_or_restore_return(uint32_t word, bool store) {
    if (!store) {
        const auto [address, end] = span_of(word, reg(field(word, 19, 16)), 2);
        const uint32_t pc = move_datum(address, 0, 4, false);
        const uint32_t psr = move_datum(address + 4, 0, 4, false);
        set_reg(field(word, 19, 16), end);
        return_from_exception(pc, psr);
    }
    const unsigned mode = field(word, 4, 0);
    if (std::find(kModes.begin(), kModes.end(), mode) == kModes.end() ||
        (mode == MONITOR && !secure_)) {
        undefined();
    }
    uint32_t& sp = mode == state_.mode() ? cpu_.r[SP] : state_.banked(mode).sp;
    const auto [address, end] = span_of(word, sp, 2);
    move_datum(address, cpu_.r[LR], 4, true);
    move_datum(address + 4, state_.banked(state_.mode()).spsr, 4, true);
    sp = end;
}

void Core::move_to_status(uint32_t word) {
    const uint32_t value = has_bit(word, 25) ? immediate_of(word) : reg(field(word, 3, 0));
    uint32_t mask = 0;
    for (unsigned byte = 0; byte < 4; ++byte) {
        mask |= has_bit(word, 16 + byte) ? 0xFFU << 8 * byte : 0;
    }
    if (has_bit(word, 22)) {
        uint32_t& spsr = state_.banked(state_.mode()).spsr;
        spsr = merge(spsr, value, mask & 0xFF0F'FFFF);
    } else {
        write_cpsr(value, mask);
    }
}

void Core::change_state(uint32_t word) {
    const uint32_t masks = has_bit(word, 19) ? word & 0x1C0 : 0;
    write_cpsr((has_bit(word, 18) ? masks : 0) | field(word, 4, 0),
               masks | (has_bit(word, 17) ? 0x1F : 0));
}

void Core::float_system_register(uint32_t word, bool write) {
    enum : uint8_t { FPSID = 0, MVFR1 = 6, MVFR0 = 7, FPEXC = 8 };
    const unsigned name = field(word, 19, 16);
    const unsigned rt = field(word, 15, 12);
    if (name != FPSID && name != MVFR0 && name != MVFR1 && name != FPEXC) {
        undefined();
    }
    if (!write) {
        set_reg(rt, name == FPEXC   ? state_.fpexc
                    : name == FPSID ? 0x4103'3094
                    : name == MVFR0 ? 0x1011'0222
                                    : 0x0111'1111);
    } else if (const uint32_t value = reg(rt) & 0x6000'0000;
               name == FPEXC && value != state_.fpexc) {
        state_.fpexc = value;
        refresh();
        code_view_changed();
    }
}

void Core::supervisor_call(uint32_t word) {
    if (!state_.privileged() || field(word, 23, 0) != (*cpu_.thumb != 0 ? 0xABU : 0x123456U)) {
        retire();
        take(Vector::Call, false);
        leave();
    }
    in_kernel([this] {
        cpu_.r[0] = semihosting_call(host_, cpu_.r[0], cpu_.r[1], [this](uint32_t address) {
            const auto mapping = peek_mapping(address, Purpose::Read);
            const uint8_t* byte =
                mapping ? l1_.peek(address + mapping->offset, mapping->attributes) : nullptr;
            return byte != nullptr ? std::optional(*byte) : std::nullopt;
        });
    });
    if (semihosting_pauses(host_)) {
        runner_.pause();
    }
}

} // namespace twoworlds::a9
