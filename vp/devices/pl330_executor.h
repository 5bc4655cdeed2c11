#pragma once

#include "devices/pl330_fetcher.h"
#include "devices/pl330_mover.h"

namespace twoworlds::pl330 {

// The instruction set, and the security rules that go with it.
class Executor {
  public:
    enum class Outcome : uint8_t {
        Done, // the pc is to move on
        Jumped,
        Stalled, // to be tried again
        Starved, // likewise: a load that lacks room in the MFIFO, or the load lock
        Ended,
    };

    Executor(State& state, Bus& bus, Fetcher& fetcher, Mover& mover, const Acknowledge& acknowledge)
        : state_(state), bus_(bus), fetcher_(fetcher), mover_(mover), acknowledge_(acknowledge) {}

    Outcome execute(Thread& channel, const Instruction& instruction);
    // The Zynq's manager has no program: it runs only what comes through the debug interface.
    void execute_debug(Thread& thread, const Instruction& instruction);
    // Aborts the thread, and reports why.
    Outcome fault(Thread& thread, Fault type, const Refusal& refusal = {});

  private:
    void go(Thread& manager, const Instruction& instruction);
    Outcome kill(Thread& thread);
    Outcome end(Thread& channel);
    Outcome move(Thread& channel, const Instruction& instruction);
    Outcome loop_end(Thread& channel, const Instruction& instruction);
    Outcome barrier(Thread& channel, bool outstanding);
    Outcome use_event(Thread& thread, const Instruction& instruction);
    Outcome use_peripheral(Thread& channel, const Instruction& instruction);
    Outcome wait_for_peripheral(Thread& channel, uint8_t opcode, unsigned line);
    Outcome transfer(Thread& channel, Bus::Kind kind, uint8_t opcode,
                     std::optional<unsigned> line = {});

    State& state_;
    Bus& bus_;
    Fetcher& fetcher_;
    Mover& mover_;
    const Acknowledge& acknowledge_;
};

} // namespace twoworlds::pl330
