#pragma once

#include "devices/pl330_executor.h"
#include "devices/pl330_registers.h"

namespace twoworlds {

// Arm's PL330 DMA controller, as the Zynq configures it. It is made with everything Secure.
// The channels take turns at one instruction in each cycle; while all of them wait, nothing runs.
class Pl330 : public sc_core::sc_module {
  public:
    // `security` is asked at each reset. `report` hears of each access that is refused, unmapped or
    // unmodelled, and of each fault; the event's core is `master`, and its pc is the thread's.
    Pl330(const sc_core::sc_module_name& name, const Clock& clock, unsigned master,
          std::function<pl330::Security()> security, std::function<void(const Event&)> report);

    // 4 KiB each. The Secure view refuses Non-secure transfers by itself.
    Peripheral& secure_view() { return secure_view_; }
    Peripheral& non_secure_view() { return non_secure_view_; }

    // Stops everything and samples the security inputs. Call it as the reset is applied, and again
    // as it is released.
    void reset();

    // A request line holds one request, until a DMAWFP takes it or a DMAFLUSHP drops it.
    void request(unsigned line, pl330::Request request);
    pl330::Acknowledge acknowledge;

    tlm_utils::simple_initiator_socket<Pl330> socket{"socket"};
    // The Zynq connects the first eight.
    sc_core::sc_vector<sc_core::sc_out<bool>> irq{"irq", pl330::kEvents};
    sc_core::sc_out<bool> abort_irq{"abort_irq"};

  private:
    using Outcome = pl330::Executor::Outcome;

    void run();
    void apply_reset();
    void step();
    void deliver_events();
    bool take_turns();
    Outcome take_turn(pl330::Thread& channel);
    void watch_for_lock_up(uint32_t starved);
    void settle_threads();
    void drive_outputs();
    Tick next_due() const;

    const Clock& clock_;
    std::function<pl330::Security()> security_;
    sc_core::sc_event changed_;
    pl330::State state_;
    pl330::View secure_view_{"secure", true, state_, changed_};
    pl330::View non_secure_view_{"non_secure", false, state_, changed_};
    pl330::Bus bus_;
    pl330::Fetcher fetcher_{bus_};
    pl330::Mover mover_{state_, bus_, clock_, acknowledge};
    pl330::Executor executor_{state_, bus_, fetcher_, mover_, acknowledge};

    // The instruction at each channel's pc, kept while it stalls.
    std::array<std::optional<pl330::Fetcher::Result>, pl330::kChannels> fetched_;
    unsigned last_turn_ = 0;
    Tick next_turn_at_ = 0;
    bool more_turns_ = false;
    // A channel can write to the register that resets the controller. That waits for the step's
    // end.
    bool stepping_ = false;
    std::optional<pl330::Security> pending_reset_;
};

} // namespace twoworlds
