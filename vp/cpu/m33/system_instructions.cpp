#include "cpu/m33/core.h"
#include "debug/semihosting.h"

namespace twoworlds::m33 {

namespace {

constexpr uint32_t kFunctionReturn = 0xFEFF'FFFF;
constexpr unsigned kSemihosting = 0xAB;

} // namespace

void Core::emulate(const Instruction& instruction) {
    const uint32_t e = instruction.encoding;
    const unsigned rn = field(e, 19, 16);
    const unsigned rd = field(e, 11, 8);
    const auto undefined_if = [&](bool condition) {
        if (condition) {
            usage_fault(cfsr::UNDEFINSTR, state_.secure);
            retry();
        }
    };
    const auto await = [&](Activity activity) {
        set_activity(activity);
        leave_after(instruction);
    };
    switch (instruction.op) {
    case Op::Undefined:
        undefined_if(true);
        break;
    case Op::Coprocessor:
        usage_fault(cfsr::NOCP, state_.secure);
        retry();
    case Op::Mrs:
        undefined_if(rd == PC);
        cpu_.r[rd] = read_special(field(e, 7, 0));
        break;
    case Op::Msr:
        undefined_if(rn == PC);
        write_special(field(e, 7, 0), cpu_.r[rn], field(e, 11, 10));
        break;
    case Op::Cps:
        change_masks(has_bit(e, 4), has_bit(e, 1), has_bit(e, 0));
        break;
    case Op::Isb:
        pipeline_.flush(pipeline_.now());
        break;
    case Op::Svc:
        raise({SVCall, state_.secure});
        leave_after(instruction);
    case Op::Bkpt:
        breakpoint(instruction);
        break;
    case Op::Wfi:
        await(Activity::AwaitingInterrupt);
        break;
    case Op::Wfe:
        await(Activity::AwaitingEvent);
        break;
    case Op::Sev:
        pipeline_.prefetch_until(pipeline_.now());
        runner_.in_kernel(pipeline_.now(), on_send_event);
        event_ = true;
        attention_ = 0;
        break;
    case Op::LoadPairOverBase: {
        // The engine would lose the base before the second load can fault.
        undefined_if(rn == SP || rn == PC || rd == SP || rd == PC);
        const uint32_t offset = 4 * field(e, 7, 0);
        const uint32_t address = cpu_.r[rn] + (has_bit(e, 23) ? offset : 0 - offset);
        const uint32_t first = load(address, 4);
        cpu_.r[rd] = load(address + 4, 4);
        cpu_.r[rn] = first;
        break;
    }
    case Op::LoadExclusive:
    case Op::StoreExclusive:
        exclusive(instruction);
        break;
    case Op::ClearExclusive:
        monitor_.clear(id_);
        break;
    case Op::Sg:
        secure_gateway(instruction);
        break;
    case Op::Bxns:
    case Op::Blxns:
        undefined_if(!state_.secure);
        branch_non_secure(instruction);
    case Op::Tt:
        undefined_if(rd == SP || rd == PC || rn == PC || (has_bit(e, 7) && !state_.secure));
        cpu_.r[rd] = test_target(cpu_.r[rn], has_bit(e, 7), has_bit(e, 6));
        break;
    case Op::DoublePrecision:
        undefined_if(check_fpu(mode_));
        retry();
    case Op::FixedToFloat:
        fixed_to_float(instruction);
        break;
    case Op::Vlstm:
    case Op::Vlldm:
        undefined_if(rn == PC);
        lazy_multiple(instruction.op == Op::Vlstm ? Access::Write : Access::Read, cpu_.r[rn]);
        break;
    default:
        break;
    }
}

void Core::breakpoint(const Instruction& instruction) {
    if (field(instruction.encoding, 7, 0) != kSemihosting) {
        state_.dfsr |= bit(1);
        raise_hard_fault(state_.secure, hfsr::DEBUGEVT);
        retry();
    }
    pipeline_.prefetch_until(pipeline_.now());
    runner_.in_kernel(pipeline_.now(), [&] {
        cpu_.r[0] = semihosting_call(host_, cpu_.r[0], cpu_.r[1],
                                     [this](uint32_t address) { return peek(address); });
    });
    if (semihosting_pauses(host_)) {
        runner_.pause();
    }
    attention_ = 0;
}

void Core::exclusive(const Instruction& instruction) {
    const uint32_t e = instruction.encoding;
    const bool loads = instruction.op == Op::LoadExclusive;
    const bool has_offset = !has_bit(e, 23);
    const unsigned size = has_offset ? 4 : 1U << field(e, 5, 4);
    const unsigned rn = field(e, 19, 16);
    const unsigned rt = field(e, 15, 12);
    const unsigned rd = has_offset ? field(e, 11, 8) : field(e, 3, 0);
    if (rn == PC || rt == SP || rt == PC || (!loads && (rd == SP || rd == PC))) {
        usage_fault(cfsr::UNDEFINSTR, state_.secure);
        retry();
    }
    const uint32_t address = cpu_.r[rn] + (has_offset ? 4 * field(e, 7, 0) : 0);
    report_access(address, size, !loads);
    if (loads) {
        cpu_.r[rt] = access_or_fault(Access::Read, address, 0, size);
        const Window& window = table_->slot(Access::Read, address);
        monitor_.reserve(id_, window.covers(address & ~3U) ? window.at(address) : nullptr);
        reserved_address_ = address;
        return;
    }
    if (address % size != 0) {
        usage_fault(cfsr::UNALIGNED, state_.secure);
        retry();
    }
    // Test and store are one transfer, so no other core may come between them.
    pipeline_.await_turn(matrix_.route(id_, address).path, address);
    const bool held = monitor_.holds(id_) && address == reserved_address_;
    if (held) {
        access_or_fault(Access::Write, address, cpu_.r[rt], size);
    }
    monitor_.clear(id_);
    cpu_.r[rd] = held ? 0 : 1;
}

// Elsewhere than in Non-secure-callable memory, SG does nothing.
void Core::secure_gateway(const Instruction& instruction) {
    if (state_.secure ||
        state_.sau.attribute(idau_, instruction.pc, false, true).security != Security::Callable) {
        return;
    }
    cpu_.r[LR] &= ~1U;
    state_.sfpa = false;
    switch_context(true, state_.ipsr, state_.secure_bank.spsel);
    pipeline_.flush(pipeline_.now());
    leave_at(instruction.pc + instruction.size, 0);
}

void Core::branch_non_secure(const Instruction& instruction) {
    const unsigned rm = field(instruction.encoding, 6, 3);
    const uint32_t target = rm == PC ? instruction.pc + 4 : cpu_.r[rm];
    const uint32_t next = (instruction.pc + instruction.size) | 1;
    const bool call = instruction.op == Op::Blxns;
    if (!call && target >= (kFunctionReturn & ~1U)) {
        *cpu_.thumb = target & 1;
        cpu_.r[PC] = target & ~1U;
        magic_return();
        engine_leave(engine_);
    }
    if (has_bit(target, 0)) {
        cpu_.r[LR] = call ? next : cpu_.r[LR];
        leave_at(target & ~1U, 0);
    }
    unsigned ipsr = state_.ipsr;
    if (call) {
        const uint32_t sp = cpu_.r[SP] - 8;
        if (sp < *cpu_.stack_limit) {
            usage_fault(cfsr::STKOF, true);
            retry();
        }
        access_or_fault(Access::Write, sp, next, 4);
        access_or_fault(Access::Write, sp + 4, ipsr | bit_if(state_.sfpa, xpsr::SFPA), 4);
        cpu_.r[SP] = sp;
        cpu_.r[LR] = kFunctionReturn;
        ipsr = std::min(ipsr, 1U); // hides which Secure handler is calling
    }
    state_.sfpa = false;
    pipeline_.flush(pipeline_.now());
    switch_context(false, ipsr, state_.non_secure_bank.spsel);
    leave_at(target, 0);
}

uint32_t Core::test_target(uint32_t address, bool alternate, bool unprivileged) const {
    const bool world = state_.secure && !alternate;
    Permission permission;
    if (mode_.privileged || alternate) {
        Range unused;
        permission = state_.bank(world).mpu.permit(
            address, state_.privileged(world) && !unprivileged, state_.urgent(world), unused);
    }
    uint32_t result = permission.region.value_or(0) | bit_if(permission.region.has_value(), 16) |
                      bit_if(permission.read, 18) | bit_if(permission.write, 19);
    if (state_.secure) {
        const Attribution where = state_.sau.attribute(idau_, address, world, false);
        const bool open = where.security == Security::NonSecure;
        result |= where.sau_region.value_or(0) << 8 | bit_if(where.sau_region.has_value(), 17) |
                  bit_if(open && permission.read, 20) | bit_if(open && permission.write, 21) |
                  bit_if(!open, 22) | bit_if(where.idau_region.has_value(), 23) |
                  where.idau_region.value_or(0) << 24;
    }
    return result;
}

} // namespace twoworlds::m33
