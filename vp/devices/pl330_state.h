// What the parts of the PL330 share, which is also what its registers show.
#pragma once

#include <array>
#include <functional>
#include <optional>

#include "base/bits.h"
#include "bus/sideband.h"

namespace twoworlds::pl330 {

constexpr unsigned kChannels = 8;
constexpr unsigned kEvents = 16;
constexpr unsigned kRequestLines = 4;

// The boot_*_ns inputs. A set bit makes that event or request line Non-secure.
struct Security {
    bool manager_ns = false;
    uint32_t irq_ns = 0;
    uint32_t periph_ns = 0;
    Writer manager_writer = {}, irq_writer = {}, periph_writer = {};
};

// What a peripheral asks for on its request line, and what it hears back.
struct Request {
    bool burst = false;
    bool last = false;
};
enum class Acknowledgement : uint8_t { Single, Burst, Flush };
using Acknowledge = std::function<void(unsigned line, Acknowledgement)>;

// As DSR and CSRn encode it.
enum class Status : uint8_t {
    Stopped = 0,
    Executing = 1,
    CacheMiss = 2,
    WaitingForEvent = 4,
    AtBarrier = 5,
    QueueBusy = 6,
    WaitingForPeripheral = 7,
    Killing = 8,
    Completing = 9,
    FaultCompleting = 14,
    Faulting = 15,
};

// The bits of FTRD and FTRn.
enum Fault : uint32_t {
    UndefinedInstruction = bit(0),
    InvalidOperand = bit(1),
    SecureChannel = bit(4),
    SecureEvent = bit(5),
    SecurePeripheral = bit(6),
    SecureAccess = bit(7),
    StoreDataUnavailable = bit(13),
    FetchError = bit(16),
    WriteError = bit(17),
    ReadError = bit(18),
    FromDebugInterface = bit(30),
    LockUp = bit(31),
};

// The source's or the destination's half of a CCR.
struct Control {
    static Control source(uint32_t ccr) { return Control(ccr); }
    static Control destination(uint32_t ccr) { return Control(ccr >> 14); }

    bool increment;
    unsigned beat_bytes;
    unsigned beats;
    bool privileged;
    bool secure;

  private:
    explicit Control(uint32_t half)
        : increment(has_bit(half, 0)), beat_bytes(bit(field(half, 3, 1))),
          beats(field(half, 7, 4) + 1), privileged(has_bit(half, 8)), secure(!has_bit(half, 9)) {}
};

constexpr unsigned swap_bytes(uint32_t ccr) { return bit(field(ccr, 30, 28)); }

struct Instruction {
    uint8_t opcode = 0;
    uint8_t operand = 0;
    uint32_t word = 0; // the third to sixth bytes
};

struct Thread {
    // It has more of its program to run, now or after a wait.
    bool running() const {
        return status != Status::Stopped && status != Status::Killing && fault == 0;
    }

    unsigned id = kChannels; // the manager comes after the channels
    bool secure = true;
    Status status = Status::Stopped;
    uint32_t fault = 0;
    uint32_t pc = 0;
    unsigned wakeup = 0; // the event or request line that it waits for

    uint32_t sar = 0;
    uint32_t dar = 0;
    uint32_t ccr = 0x0080'0200;
    std::array<uint8_t, 2> loops{};
    Request request;             // as the last DMAWFP left it
    bool peripheral_led = false; // that DMAWFP let the peripheral choose
};

struct State {
    struct DebugCommand {
        unsigned thread;
        Instruction instruction;
    };

    explicit State(const Security& inputs = {})
        : security{inputs.manager_ns,
                   field(inputs.irq_ns, kEvents - 1, 0),
                   field(inputs.periph_ns, kRequestLines - 1, 0),
                   inputs.manager_writer,
                   inputs.irq_writer,
                   inputs.periph_writer} {
        for (unsigned id = 0; id < threads.size(); ++id) {
            threads[id].id = id;
            threads[id].secure = !security.manager_ns;
        }
    }

    Thread& manager() { return threads[kChannels]; }

    Security security;
    std::array<Thread, kChannels + 1> threads;
    uint32_t inten = 0;  // which events are interrupts
    uint32_t raised = 0; // events and interrupts alike
    std::array<std::optional<Request>, kRequestLines> requests;
    std::array<uint32_t, 2> dbginst{};
    std::optional<DebugCommand> debug_command;
};

} // namespace twoworlds::pl330
