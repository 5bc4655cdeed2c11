#pragma once

#include <tuple>

#include "cpu/processor.h"
#include "debug/host.h"

namespace twoworlds {

// Follows one core instruction by instruction, for the profile, the marks and the halts that the
// host's Watch asks for. It never changes the core's time.
class Observer {
  public:
    // What was spent in one span between the Watch's boundaries.
    struct Account {
        uint64_t calls = 0;
        uint64_t instructions = 0;
        uint64_t cycles = 0;
        Processor::StallCounters stalls;
    };
    // The world, the span's first address, and where that lies physically.
    using Place = std::tuple<bool, uint64_t, uint64_t>;

    struct Step {
        uint64_t pc;
        bool secure;
        uint64_t sp;
        uint64_t lr;
        unsigned handler; // the active exception, on cores whose handlers return by a magic value
    };

    Observer(unsigned id, Processor& core, Host& host)
        : id_(id), core_(core), host_(host), watch_(host.watch) {}

    void attach(bool on);

    // Before the core waits for an instruction, which an interrupt may yet put off.
    void approach(uint64_t pc, bool secure) {
        if (pc - span_start_ >= span_length_ || secure != secure_) {
            move_to(pc, secure);
        }
    }
    // These two return true if the core must halt.
    bool execute(const Step& step);
    bool access(uint64_t address, unsigned size, bool write);

    // What follows is the handler's cost.
    void interrupted();
    void took_exception(int number, bool fault);
    void returned(unsigned handler);
    void slept();
    // A debugger changed a register, so the core comes to `pc` anew. That is no reason to halt.
    void restarts_at(uint64_t pc) { restart_ = pc; }

    void restart_profile();
    const std::map<Place, Account>& profile();

  private:
    struct Call {
        Step entry;
        Tick time;
        uint64_t physical;
    };

    void move_to(uint64_t pc, bool secure);
    void settle();
    uint64_t physical(uint64_t address); // or the address itself, if it leads nowhere
    void time_calls(const Step& step, bool called);
    template <typename Test> void end_calls(const Test& test);
    void mark(const char* kind, uint64_t address, int64_t value = 0);
    bool halt(const char* reason, uint64_t address);

    unsigned id_;
    Processor& core_;
    Host& host_;
    Watch& watch_;

    std::map<Place, Account> accounts_;
    Account* account_ = nullptr;
    const Account* last_executed_ = nullptr;
    uint64_t span_start_ = 0;
    uint64_t span_length_ = 0;
    bool secure_ = true;
    uint64_t settled_cycles_ = 0;
    Processor::StallCounters settled_stalls_, stalls_;

    std::optional<bool> executed_secure_;
    const char* transition_ = nullptr; // for the next instruction to mark
    int exception_ = 0;
    bool faulted_ = false;
    bool attached_ = false;
    std::optional<uint64_t> restart_;
    uint64_t refusals_seen_ = 0;
    std::vector<Call> calls_;
};

} // namespace twoworlds
