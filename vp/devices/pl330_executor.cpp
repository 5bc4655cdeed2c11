#include "devices/pl330_executor.h"

namespace twoworlds::pl330 {

namespace {

// Each with its option bits clear.
enum Opcode : uint8_t {
    DMAEND = 0x00,
    DMAKILL = 0x01,
    DMALD = 0x04,
    DMAST = 0x08,
    DMASTZ = 0x0C,
    DMARMB = 0x12,
    DMAWMB = 0x13,
    DMANOP = 0x18,
    DMALP = 0x20,
    DMALDP = 0x25,
    DMALPEND = 0x28,
    DMASTP = 0x29,
    DMAWFP = 0x30,
    DMASEV = 0x34,
    DMAFLUSHP = 0x35,
    DMAWFE = 0x36,
    DMAADDH = 0x54,
    DMAADNH = 0x5C,
    DMAGO = 0xA0,
    DMAMOV = 0xBC,
};

uint8_t without_options(uint8_t opcode) {
    // DMASTP comes first, since it lies among the encodings of DMALPEND.
    constexpr std::array<std::pair<Opcode, uint8_t>, 10> kOptions{{
        {DMALD, 0x03},
        {DMAST, 0x03},
        {DMALP, 0x02},
        {DMALDP, 0x02},
        {DMASTP, 0x02},
        {DMALPEND, 0x17},
        {DMAWFP, 0x03},
        {DMAADDH, 0x02},
        {DMAADNH, 0x02},
        {DMAGO, 0x02},
    }};
    for (const auto& [plain, options] : kOptions) {
        if ((opcode & ~options) == plain) {
            return plain;
        }
    }
    return opcode;
}

// The S and B suffixes, in the two low bits of an opcode.
enum class Condition : uint8_t { Always, Single, Invalid, Burst };

Condition condition_of(uint8_t opcode) { return static_cast<Condition>(field(opcode, 1, 0)); }

bool passes(Condition condition, const Thread& channel) {
    return condition != (channel.request.burst ? Condition::Single : Condition::Burst);
}

} // namespace

Executor::Outcome Executor::execute(Thread& channel, const Instruction& instruction) {
    const uint8_t opcode = instruction.opcode;
    switch (without_options(opcode)) {
    case DMAEND:
        return end(channel);
    case DMAKILL:
        return kill(channel);
    case DMANOP:
        return Outcome::Done;
    case DMAMOV:
        return move(channel, instruction);
    case DMAADDH:
    case DMAADNH:
        (has_bit(opcode, 1) ? channel.dar : channel.sar) +=
            (has_bit(opcode, 3) ? 0xFFFF'0000 : 0) | instruction.word << 8 | instruction.operand;
        return Outcome::Done;
    case DMALP:
        channel.loops[field(opcode, 1, 1)] = instruction.operand;
        return Outcome::Done;
    case DMALPEND:
        return loop_end(channel, instruction);
    case DMALD:
        return transfer(channel, Bus::Kind::Read, opcode);
    case DMAST:
    case DMASTZ:
        return transfer(channel, Bus::Kind::Write, opcode);
    case DMARMB:
        return barrier(channel, mover_.reading(channel.id));
    case DMAWMB:
        return barrier(channel, mover_.writing(channel.id));
    case DMASEV:
    case DMAWFE:
        return use_event(channel, instruction);
    case DMALDP:
    case DMASTP:
    case DMAWFP:
    case DMAFLUSHP:
        return use_peripheral(channel, instruction);
    default:
        return fault(channel, UndefinedInstruction);
    }
}

void Executor::execute_debug(Thread& thread, const Instruction& instruction) {
    const uint8_t opcode = without_options(instruction.opcode);
    const bool manager = thread.id == kChannels;
    if (opcode == DMAKILL) {
        kill(thread);
        return;
    }
    if (thread.fault != 0 || (manager && thread.status != Status::Stopped)) {
        return;
    }
    if (opcode == DMASEV || (manager && opcode == DMAWFE)) {
        use_event(thread, instruction);
    } else if (manager && opcode == DMAGO) {
        go(thread, instruction);
    } else if (opcode != DMANOP && !(manager && opcode == DMAEND)) {
        fault(thread, UndefinedInstruction);
    }
    if (thread.fault != 0) {
        thread.fault |= FromDebugInterface;
    }
}

Executor::Outcome Executor::fault(Thread& thread, Fault type, const Refusal& refusal) {
    mover_.abort(thread, type);
    bus_.report_abort(thread, type, refusal);
    return Outcome::Ended;
}

void Executor::go(Thread& manager, const Instruction& instruction) {
    const bool secure = !has_bit(instruction.opcode, 1);
    if (instruction.operand >= kChannels) {
        fault(manager, InvalidOperand);
    } else if (secure && !manager.secure) {
        fault(manager, SecureChannel,
              {"DMA", "TZ_DMA_NS", 1,
               "it was set at the engine's last reset, so the manager is Non-secure", 0,
               &state_.security.manager_writer});
    } else if (Thread& channel = state_.threads[instruction.operand];
               channel.status == Status::Stopped) {
        fetcher_.invalidate(channel.id);
        channel.secure = secure;
        channel.pc = instruction.word;
        channel.request = {};
        channel.peripheral_led = false;
        channel.status = Status::Executing;
    }
}

Executor::Outcome Executor::kill(Thread& thread) {
    mover_.discard(thread.id);
    thread.fault = 0;
    thread.status = Status::Killing;
    return Outcome::Ended;
}

Executor::Outcome Executor::end(Thread& channel) {
    mover_.release_load_lock(channel.id);
    if (mover_.reading(channel.id) || mover_.writing(channel.id)) {
        channel.status = Status::Completing;
        return Outcome::Stalled;
    }
    mover_.discard(channel.id);
    channel.status = Status::Stopped;
    return Outcome::Ended;
}

Executor::Outcome Executor::move(Thread& channel, const Instruction& instruction) {
    enum Destination : uint8_t { SAR, CCR, DAR };
    const uint32_t value = instruction.word;
    if (instruction.operand == SAR || instruction.operand == DAR) {
        (instruction.operand == SAR ? channel.sar : channel.dar) = value;
        return Outcome::Done;
    }
    const Control source = Control::source(value);
    const Control destination = Control::destination(value);
    if (instruction.operand != CCR || swap_bytes(value) > 16 ||
        std::max(source.beat_bytes, destination.beat_bytes) > Mover::kBusBytes) {
        return fault(channel, InvalidOperand);
    }
    if (!channel.secure && (source.secure || destination.secure)) {
        return fault(channel, SecureAccess,
                     {"DMA", "CCR", value, "a Non-secure channel must set bits 9 and 23"});
    }
    channel.ccr = field(value, 30, 0);
    return Outcome::Done;
}

Executor::Outcome Executor::loop_end(Thread& channel, const Instruction& instruction) {
    const Condition condition = condition_of(instruction.opcode);
    if (condition == Condition::Invalid) {
        return fault(channel, InvalidOperand);
    }
    const bool counted = has_bit(instruction.opcode, 4);
    uint8_t& counter = channel.loops[field(instruction.opcode, 2, 2)];
    if (!passes(condition, channel) || (counted ? counter == 0 : channel.request.last)) {
        return Outcome::Done;
    }
    if (counted) {
        --counter;
    }
    channel.pc -= instruction.operand;
    return Outcome::Jumped;
}

Executor::Outcome Executor::barrier(Thread& channel, bool outstanding) {
    mover_.release_load_lock(channel.id);
    if (outstanding) {
        channel.status = Status::AtBarrier;
        return Outcome::Stalled;
    }
    return Outcome::Done;
}

Executor::Outcome Executor::use_event(Thread& thread, const Instruction& instruction) {
    const unsigned event = instruction.operand >> 3;
    if (event >= kEvents) {
        return fault(thread, InvalidOperand);
    }
    if (!thread.secure && !has_bit(state_.security.irq_ns, event)) {
        return fault(thread, SecureEvent,
                     {"DMA", "TZ_DMA_IRQ_NS", state_.security.irq_ns,
                      "bit {} was clear at the engine's last reset", event,
                      &state_.security.irq_writer});
    }
    if (instruction.opcode == DMASEV) {
        state_.raised |= bit(event);
        return Outcome::Done;
    }
    if (has_bit(instruction.operand, 1)) {
        fetcher_.invalidate(thread.id);
    }
    mover_.release_load_lock(thread.id);
    thread.wakeup = event;
    thread.status = Status::WaitingForEvent;
    return Outcome::Done;
}

Executor::Outcome Executor::use_peripheral(Thread& channel, const Instruction& instruction) {
    const unsigned line = instruction.operand >> 3;
    if (line >= kRequestLines) {
        return fault(channel, InvalidOperand);
    }
    if (!channel.secure && !has_bit(state_.security.periph_ns, line)) {
        return fault(channel, SecurePeripheral,
                     {"DMA", "TZ_DMA_PERIPH_NS", state_.security.periph_ns,
                      "bit {} was clear at the engine's last reset", line,
                      &state_.security.periph_writer});
    }
    switch (without_options(instruction.opcode)) {
    case DMALDP:
        return transfer(channel, Bus::Kind::Read, instruction.opcode, line);
    case DMASTP:
        return transfer(channel, Bus::Kind::Write, instruction.opcode, line);
    case DMAWFP:
        return wait_for_peripheral(channel, instruction.opcode, line);
    default:
        state_.requests[line].reset();
        if (acknowledge_) {
            acknowledge_(line, Acknowledgement::Flush);
        }
        return Outcome::Done;
    }
}

Executor::Outcome Executor::wait_for_peripheral(Thread& channel, uint8_t opcode, unsigned line) {
    const bool peripheral_led = has_bit(opcode, 0);
    const bool burst = has_bit(opcode, 1);
    if (peripheral_led && burst) {
        return fault(channel, InvalidOperand);
    }
    mover_.release_load_lock(channel.id);
    channel.peripheral_led = peripheral_led;
    channel.request = {burst, false};
    std::optional<Request>& request = state_.requests[line];
    if (!request || (burst && !request->burst)) {
        channel.wakeup = line;
        channel.status = Status::WaitingForPeripheral;
        return Outcome::Stalled;
    }
    if (peripheral_led) {
        channel.request = *request;
    }
    request.reset();
    return Outcome::Done;
}

Executor::Outcome Executor::transfer(Thread& channel, Bus::Kind kind, uint8_t opcode,
                                     std::optional<unsigned> line) {
    const Condition condition = condition_of(opcode);
    if (condition == Condition::Invalid) {
        return fault(channel, InvalidOperand);
    }
    if (!passes(condition, channel)) {
        return Outcome::Done;
    }
    Mover::Burst burst(channel, kind, condition == Condition::Single);
    burst.zeros = opcode == DMASTZ;
    burst.line = line;
    const bool read = kind == Bus::Kind::Read;
    switch (read ? mover_.load(burst) : mover_.store(burst)) {
    case Mover::Admission::NoData:
        return fault(channel, StoreDataUnavailable);
    case Mover::Admission::NoRoom:
        return Outcome::Starved;
    case Mover::Admission::QueueFull:
        channel.status = Status::QueueBusy;
        return Outcome::Stalled;
    case Mover::Admission::Queued:
        break;
    }
    (read ? channel.sar : channel.dar) += burst.control.increment ? burst.length : 0;
    return Outcome::Done;
}

} // namespace twoworlds::pl330
