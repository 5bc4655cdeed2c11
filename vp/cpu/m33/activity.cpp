#include "cpu/m33/core.h"

namespace twoworlds::m33 {

void Core::hold() {
    hold_requested_ = true;
    boot_vector_.reset();
    attention_ = 0;
    runner_.wake();
}

void Core::start(uint32_t vector_table) {
    hold();
    boot_vector_ = vector_table;
}

void Core::receive_event() {
    event_ = true;
    runner_.wake();
}

void Core::run() {
    for (;;) {
        if (hold_requested_) {
            reset();
        } else if (activity_ != Activity::Running) {
            sleep();
        } else if (state_.exception_due()) {
            take_exception();
        } else {
            execute();
        }
    }
}

void Core::reset() {
    pipeline_.flush(clock_.edge_from(kernel_time()));
    set_activity(boot_vector_ ? Activity::Running : Activity::Held);
    hold_requested_ = event_ = false;
    resume_register_ = 0;
    monitor_.clear(id_);
    windows_.close_all();
    state_ = State(config_.mpu_regions, config_.sau_regions);
    for (unsigned line = 0; line < irq.size(); ++line) {
        state_.nvic.set_line(Exception::irq(line), irq[line].read());
    }
    std::fill_n(cpu_.r, 16, 0);
    cpu_.r[LR] = ~0U;
    *cpu_.it_state = 0;
    engine_set_apsr(engine_, 0, ~0U);
    clear_fp_registers(true);
    refresh();
    if (!boot_vector_) {
        return;
    }
    const uint32_t table = state_.secure_bank.vtor = *boot_vector_ & ~0x7FU;
    boot_vector_.reset();
    uint32_t stack = 0;
    uint32_t entry = 0;
    if (access(Access::Read, table, stack, 4, mode_) != Failure::None ||
        access(Access::Read, table + 4, entry, 4, mode_) != Failure::None) {
        state_.hfsr |= bit(hfsr::VECTTBL);
        lock_up();
    }
    cpu_.r[SP] = stack & ~3U;
    cpu_.r[PC] = entry & ~1U;
    *cpu_.thumb = entry & 1;
}

bool Core::should_wake() const {
    const int pending = state_.nvic.pending_priority();
    switch (activity_) {
    case Activity::AwaitingInterrupt:
        return pending < state_.execution_priority(false);
    case Activity::AwaitingEvent:
        return event_ || state_.exception_due();
    case Activity::LockedUp:
        return state_.exception_due();
    default:
        return false;
    }
}

void Core::sleep() {
    pipeline_.flush(pipeline_.now());
    if (observer_ != nullptr) {
        observer_->slept();
    }
    observe(pipeline_.now());
    while (!hold_requested_ && !should_wake()) {
        const Tick woken = clock_.edge_from(runner_.sleep_until(next_systick()));
        pipeline_.flush(woken);
        observe(pipeline_.now());
    }
    if (!hold_requested_) {
        event_ = event_ && activity_ != Activity::AwaitingEvent;
        set_activity(Activity::Running);
    }
}

void Core::watch(sc_core::sc_in<bool>& line, Exception exception) {
    sc_core::sc_spawn_options options;
    options.spawn_method();
    options.dont_initialize();
    options.set_sensitivity(&line);
    sc_core::sc_spawn(
        [this, &line, exception, crossing = false]() mutable {
            crossing = !crossing && config_.timed && config_.interrupt_cycles != 0;
            if (crossing) {
                sc_core::next_trigger(to_sc_time(config_.interrupt_cycles * clock_.period()));
            } else if (state_.nvic.set_line(exception, line.read())) {
                pended(exception, kernel_time());
                runner_.wake();
            }
        },
        nullptr, &options);
}

void Core::pended(Exception exception, Tick time) {
    const bool secure = state_.nvic.targets_secure(exception);
    event_ = event_ || has_bit(state_.bank(secure).scr, scr::SEVONPEND);
    host_.watch.raised(time, id_, secure, static_cast<int>(exception.number()) - FirstIrq);
    pended_at_ = time;
    attention_ = 0;
}

Tick Core::next_systick() const {
    const uint64_t cycle = std::min(state_.secure_bank.systick.next_interrupt(),
                                    state_.non_secure_bank.systick.next_interrupt());
    return cycle == SysTickTimer::kStopped ? kNever : clock_.time_of(cycle);
}

void Core::advance_systicks(Tick time) {
    const uint64_t cycle = clock_.cycles_at(time);
    for (const bool secure : {false, true}) {
        SysTickTimer& systick = state_.bank(secure).systick;
        const uint64_t due = systick.next_interrupt();
        const Exception exception{SysTick, secure};
        if (systick.advance_to(cycle) && !state_.nvic.pending[exception]) {
            state_.nvic.pending.set(exception, true);
            state_.nvic.update();
            pended(exception, clock_.time_of(due));
        }
    }
}

// Brings the core's view of its interrupts up to `time`, and works out when to look again.
void Core::observe(Tick time) {
    pipeline_.prefetch_until(time);
    runner_.reach(time);
    Tick& systick = runner_.alarm;
    if (attention_ == 0) { // as it is after any change to the timers or the clock
        systick = next_systick();
    }
    if (systick <= time) {
        advance_systicks(time);
        systick = next_systick();
        runner_.margin -= runner_.margin / 8;
        widen_margin(0);
    }
    const bool due = hold_requested_ || state_.exception_due();
    attention_ = due ? 0 : std::min(quiet_until(time), systick);
}

Tick Core::quiet_until(Tick time) const {
    return exposed() ? runner_.horizon() : runner_.loose_horizon(time);
}

// Whether a prefetch starts in the very cycle of an interrupt depends on the steps below, and those
// on the other core's. So before an interrupt that is foreseen all cores keep in step, for several
// times as long as any has lately had to wait.
void Core::widen_margin(Tick wait) {
    constexpr unsigned kCycles = 96;
    constexpr unsigned kWaits = 6;
    runner_.margin = std::max(runner_.margin, kCycles * pipeline_.cycle() + kWaits * wait);
}

// Whether the core must stop what it does before `time`. It gets there in steps, so as not to
// promise the other cores a silence that an earlier exception would break. While only another
// core could cause one, it dozes from one prefetch to the next.
bool Core::interrupted_by(Tick time) {
    const Tick earliest = std::max(pipeline_.now(), pipeline_.last_request());
    Tick step = std::min(time, std::max(earliest, attention_));
    for (;;) {
        if (step < time && exposed()) {
            widen_margin(time - earliest);
            pipeline_.prefetch_until(step);
            if (attention_ != 0 && time < runner_.calm_until()) {
                step =
                    std::max(step, runner_.doze_until(std::min(time, pipeline_.next_prefetch())));
            }
        }
        observe(step);
        if (attention_ == 0) {
            break;
        }
        if (attention_ > time || step == time) {
            return false;
        }
        step = std::min(time, std::max(attention_, step + pipeline_.cycle()));
    }
    pipeline_.flush(std::max(earliest, clock_.edge_from(pended_at_)));
    return true;
}

void Core::account(Statistics& statistics, uint64_t cycle) const {
    Usage& usage = statistics.worlds[state_.secure ? 1 : 0];
    const uint64_t cycles = std::max(cycle, accounted_cycles_) - accounted_cycles_;
    (activity_ == Activity::Running ? usage.cycles : statistics.sleep_cycles) += cycles;
    usage.instructions += instructions_;
}

void Core::close_account() {
    const uint64_t cycle = clock_.cycles_at(pipeline_.now());
    account(statistics_, cycle);
    accounted_cycles_ = cycle;
    instructions_ = 0;
}

void Core::set_activity(Activity activity) {
    close_account();
    activity_ = activity;
}

Statistics Core::statistics() const {
    Statistics statistics = statistics_;
    account(statistics, clock_.cycles_at(host_.now()));
    return statistics;
}

} // namespace twoworlds::m33
