// The instructions that the core executes in place of the engine.
#include "cpu/a53/core.h"
#include "debug/semihosting.h"

namespace twoworlds::a53 {

void Core::emulate(const Instruction& instruction) {
    pipeline_.focus(&instruction);
    const uint32_t word = instruction.word;
    switch (instruction.operation) {
    case Operation::Exclusive:
        exclusive(word);
        break;
    case Operation::Hint:
        hint(field(word, 11, 5));
        break;
    case Operation::Barrier:
        barrier(field(word, 7, 5));
        break;
    case Operation::ChangeState:
        change_state(Key(word));
        break;
    case Operation::Maintain:
        maintain(word);
        break;
    case Operation::ReadRegister:
    case Operation::WriteRegister:
        access_register(instruction, instruction.operation == Operation::WriteRegister);
        break;
    case Operation::RaiseException:
        raise_exception(word);
        break;
    case Operation::ReturnFromException:
        return_from_exception();
    default:
        undefined();
    }
    lane_->wary |= pipeline_.end_of_block() >= attention_ ? 1 : 0;
}

// A wait is trapped only if the core would really sleep.
void Core::hint(unsigned number) {
    enum Hint : uint8_t { WFE = 2, WFI, SEV, SEVL };
    if (number == SEV || number == SEVL) {
        send_event(number == SEV ? ones(kCores) : bit(id_));
    }
    const bool for_event = number == WFE;
    if ((!for_event && number != WFI) || (for_event && std::exchange(event_, false))) {
        return;
    }
    catch_up();
    activity_ = for_event ? Activity::AwaitingEvent : Activity::AwaitingInterrupt;
    if (!should_wake()) {
        unsigned level = level_ < 3 && monitor_says(for_event ? scr::TWE : scr::TWI) ? 3 : 0;
        level = hypervisor_says(for_event ? hcr::TWE : hcr::TWI) ? 2 : level;
        level = level_ == 0 && !is_set(system_[SCTLR_EL1], for_event ? sctlr::NTWE : sctlr::NTWI)
                    ? 1
                    : level;
        if (level != 0) {
            activity_ = Activity::Running;
            trap(level, WAIT, for_event ? 1 : 0);
        }
    }
    retire();
    leave();
}

void Core::barrier(unsigned kind) {
    enum Kind : uint8_t { CLREX = 2, DSB = 4, DMB, ISB };
    if (kind == CLREX) {
        l1_.reservation = Level1::kNoReservation;
    } else if (kind == DSB || kind == DMB) {
        pipeline_.drain_stores();
        pipeline_.stall(config_.pipeline.barrier, Cause::Barrier);
    } else if (kind == ISB) {
        pipeline_.stall(config_.pipeline.mispredict, Cause::Barrier); // all is fetched again
        fetch_.buffered = Fetch::kNothing;
    } else {
        undefined();
    }
}

void Core::change_state(const Key& key) {
    if (key.op1 == 0 && key.op2 == 5 && level_ != 0) {
        set_pstate(merge(pstate(), key.crm, 1));
    } else if (key.op1 == 3 && key.op2 >= 6) {
        trap_el0_unless(sctlr::UMA);
        masks_ = merge(masks_, key.op2 == 6 ? ~0U : 0, key.crm << pstate::F);
        if (due_interrupt()) {
            alert();
        }
    } else {
        undefined();
    }
}

void Core::raise_exception(uint32_t word) {
    constexpr uint32_t kSvc = 0x01, kHvc = 0x02, kSmc = 0x03, kBrk = 0x20'0000, kHlt = 0x40'0000;
    constexpr uint32_t kSemihosting = 0xF000;
    const uint32_t kind = word & 0xE0'001F, number = field(word, 20, 5);
    const auto call = [&](unsigned level, Class name) {
        retire();
        take(SYNCHRONOUS, level, uint32_t{name} << 26 | bit(25) | number);
        leave();
    };
    if (kind == kSvc) {
        call(usual_target(), SVC);
    } else if (kind == kBrk) {
        trap(in_guest() && is_set(system_[MDCR_EL2], mdcr::TDE) ? 2 : usual_target(), BRK, number);
    } else if (level_ == 0) {
        undefined();
    } else if (kind == kHvc && monitor_says(scr::HCE) && (level_ == 3 || !secure_)) {
        call(std::max(level_, 2U), HVC);
    } else if (kind == kSmc && hypervisor_says(hcr::TSC)) {
        trap(2, SMC, number);
    } else if (kind == kSmc && !monitor_says(scr::SMD)) {
        call(3, SMC);
    } else if (kind == kSmc) {
        report("denied", "use", pc(),
               {"core", "SCR_EL3", system_[SCR_EL3], "bit {} is set, so it is undefined", scr::SMD,
                &scr_writer_},
               "SMC");
    } else if (kind == kHlt && number == kSemihosting && !regime_.stage2) {
        semihost(); // but a virtual machine must not end the run
        return;
    }
    undefined();
}

void Core::semihost() {
    catch_up();
    const auto read = [this](uint64_t address) -> std::optional<uint8_t> {
        const auto mapping = peek_mapping(address);
        const uint8_t* byte = mapping ? peek_data(regime_.untagged(address) + mapping->offset,
                                                  *mapping, caches_data(*mapping))
                                      : nullptr;
        return byte != nullptr ? std::optional(*byte) : std::nullopt;
    };
    cpu_.x[0] = semihosting_call(host_, cpu_.x[0], cpu_.x[1], read, 8);
    if (semihosting_pauses(host_)) {
        in_kernel([] {});
        runner_.pause();
    }
}

} // namespace twoworlds::a53
