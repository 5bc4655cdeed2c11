#include "devices/pl330.h"

#include <utility>

namespace twoworlds {

Pl330::Pl330(const sc_core::sc_module_name& name, const Clock& clock, unsigned master,
             std::function<pl330::Security()> security, std::function<void(const Event&)> report)
    : sc_module(name), clock_(clock), security_(std::move(security)),
      bus_(socket, master, std::move(report)) {
    sc_core::sc_spawn([this] { run(); });
}

void Pl330::reset() {
    pending_reset_ = security_();
    if (!stepping_) {
        apply_reset();
    }
    changed_.notify(sc_core::SC_ZERO_TIME);
}

void Pl330::request(unsigned line, pl330::Request request) {
    state_.requests.at(line) = request;
    changed_.notify(sc_core::SC_ZERO_TIME);
}

void Pl330::run() {
    while (true) {
        stepping_ = true;
        step();
        stepping_ = false;
        apply_reset();
        drive_outputs();
        if (const Tick due = next_due(); due < kNever) {
            changed_.notify(
                to_sc_time(clock_.edge_from(std::max(due, kernel_time() + 1)) - kernel_time()));
        }
        wait(changed_);
    }
}

void Pl330::apply_reset() {
    if (const auto security = std::exchange(pending_reset_, std::nullopt)) {
        state_ = pl330::State(*security);
        mover_.reset();
        fetched_ = {};
        last_turn_ = 0;
        more_turns_ = false;
    }
}

void Pl330::step() {
    if (const auto command = std::exchange(state_.debug_command, std::nullopt)) {
        executor_.execute_debug(state_.threads[command->thread], command->instruction);
    }
    mover_.advance();
    deliver_events();
    more_turns_ = kernel_time() < next_turn_at_ || take_turns();
    settle_threads();
}

// One event wakes all the threads that wait for it. An interrupt wakes none.
void Pl330::deliver_events() {
    const uint32_t events = state_.raised & ~state_.inten;
    for (pl330::Thread& thread : state_.threads) {
        if (thread.status == pl330::Status::WaitingForEvent && has_bit(events, thread.wakeup)) {
            state_.raised &= ~bit(thread.wakeup);
            thread.status =
                thread.id == pl330::kChannels ? pl330::Status::Stopped : pl330::Status::Executing;
        }
    }
}

// Gives the cycle to the next channel that can use it. False if none can.
bool Pl330::take_turns() {
    uint32_t starved = 0;
    for (unsigned n = 1; n <= pl330::kChannels; ++n) {
        pl330::Thread& channel = state_.threads[(last_turn_ + n) % pl330::kChannels];
        if (!channel.running() || channel.status == pl330::Status::WaitingForEvent) {
            continue;
        }
        const pl330::Status before = channel.status;
        const Outcome outcome = take_turn(channel);
        // Beginning to wait takes the turn too, as it may free the load lock for the others.
        const bool waits_on = outcome == Outcome::Stalled && channel.status == before;
        if (outcome == Outcome::Starved) {
            starved |= bit(channel.id);
        } else if (!waits_on) {
            last_turn_ = channel.id;
            next_turn_at_ = kernel_time() + clock_.period();
            return true;
        }
    }
    watch_for_lock_up(starved);
    return false;
}

Pl330::Outcome Pl330::take_turn(pl330::Thread& channel) {
    std::optional<pl330::Fetcher::Result>& slot = fetched_[channel.id];
    const pl330::Fetcher::Result fetched = slot ? *slot : slot.emplace(fetcher_.fetch(channel));
    if (fetched.ready_at > kernel_time()) {
        channel.status = pl330::Status::CacheMiss;
        return Outcome::Stalled;
    }
    if (fetched.failed) {
        mover_.abort(channel, pl330::FetchError);
        return Outcome::Ended;
    }
    channel.status = pl330::Status::Executing;
    const Outcome outcome = executor_.execute(channel, fetched.instruction);
    if (outcome == Outcome::Done) {
        channel.pc += fetched.length;
    }
    if (outcome == Outcome::Done || outcome == Outcome::Jumped) {
        slot.reset();
    }
    return outcome;
}

// The watchdog: every running channel needs room to load, and nothing under way will make any.
void Pl330::watch_for_lock_up(uint32_t starved) {
    const auto may_make_room = [&](const pl330::Thread& thread) {
        return thread.id != pl330::kChannels && thread.running() && !has_bit(starved, thread.id);
    };
    if (!mover_.idle() ||
        std::any_of(state_.threads.begin(), state_.threads.end(), may_make_room)) {
        return;
    }
    for (pl330::Thread& thread : state_.threads) {
        if (has_bit(starved, thread.id)) {
            executor_.fault(thread, pl330::LockUp);
        }
    }
}

// A thread that was killed or has faulted comes to rest when its bursts are off the bus.
void Pl330::settle_threads() {
    for (pl330::Thread& thread : state_.threads) {
        if (thread.running()) {
            continue;
        }
        if (thread.id != pl330::kChannels) {
            fetched_[thread.id].reset();
        }
        if (!mover_.reading(thread.id) && !mover_.writing(thread.id)) {
            thread.status = thread.fault != 0 ? pl330::Status::Faulting : pl330::Status::Stopped;
        }
    }
}

void Pl330::drive_outputs() {
    for (unsigned event = 0; event < pl330::kEvents; ++event) {
        irq[event].write(has_bit(state_.raised & state_.inten, event));
    }
    abort_irq.write(std::any_of(state_.threads.begin(), state_.threads.end(),
                                [](const pl330::Thread& thread) { return thread.fault != 0; }));
}

Tick Pl330::next_due() const {
    Tick due = std::min(mover_.next_due(), more_turns_ ? next_turn_at_ : kNever);
    for (const auto& fetched : fetched_) {
        if (fetched && fetched->ready_at > kernel_time()) {
            due = std::min(due, fetched->ready_at);
        }
    }
    return due;
}

} // namespace twoworlds
