#pragma once

#include <tlm_utils/simple_initiator_socket.h>

#include "debug/events.h"
#include "devices/pl330_state.h"

namespace twoworlds::pl330 {

// The AXI master interface: turns bursts into transactions, and reports what goes wrong.
class Bus {
  public:
    using Report = std::function<void(const Event&)>;

    enum class Kind : uint8_t { Fetch, Read, Write };

    struct Access {
        Kind kind;
        unsigned thread;
        uint32_t pc; // of the instruction that asked for it
        bool secure;
        bool privileged;
    };

    // Gathers the answers to the transactions of one burst.
    struct Answer {
        Tick done = 0;
        bool failed = false;
    };

    Bus(tlm::tlm_initiator_socket<>& socket, unsigned master, Report report)
        : socket_(socket), master_(master), report_(std::move(report)) {}

    // Starts now, and moves consecutive bytes.
    void move(const Access& access, uint32_t address, uint8_t* data, unsigned length,
              Answer& answer);

    // An abort that the controller itself has raised.
    void report_abort(const Thread& thread, Fault type, const Refusal& refusal) const;

  private:
    void send_words(const Access& access, uint32_t address, uint8_t* data, unsigned length,
                    Answer& answer);
    tlm::tlm_response_status send(const Access& access, uint32_t address, uint8_t* data,
                                  unsigned length, bool timed, Answer& answer);
    void report(const char* kind, const Access& access, uint32_t address, const Refusal& cause,
                const char* reason = "") const;

    tlm::tlm_initiator_socket<>& socket_;
    unsigned master_;
    Report report_;
};

} // namespace twoworlds::pl330
