// Power, sleep, keeping in step with the rest of the board, and what the core counts.
#include "cpu/a53/core.h"

namespace twoworlds::a53 {

void Core::power_on(uint64_t reset_vector) {
    if (engine_ == nullptr) {
        open_engine();
        *cpu_.pc = reset_vector;
    }
    power_off();
    powered_ = true;
    reset_vector_ = reset_vector;
}

void Core::power_off() {
    powered_ = off_when_idle_ = false;
    power_changed_ = true;
    alert();
    runner_.wake();
}

void Core::power_off_when_idle() {
    off_when_idle_ = powered_;
    runner_.wake();
}

void Core::run() {
    for (;;) {
        if (power_changed_) {
            change_power();
        } else if (activity_ != Activity::Running) {
            sleep();
        } else if (pipeline_.block().count != 0 || pipeline_.now() < attention_ || !interrupted()) {
            execute();
        } else if (!power_changed_) {
            take_interrupt();
        }
    }
}

void Core::change_power() {
    power_changed_ = false;
    reached_ = std::max(reached_, kernel_time());
    pipeline_.flush(false);
    pipeline_.skip_to(clock_.cycles_at(clock_.edge_from(reached_)));
    close_account();
    caches_.discard(id_);
    timers_.reset();
    timers_.request_update();
    pmu_.reset();
    pmu_irq.write(pmu_line_ = false);
    activity_ = powered_ ? Activity::Running : Activity::Off;
    if (powered_) {
        reset(reset_vector_);
    }
    in_kernel([] {});
}

void Core::reset(uint64_t vector) {
    reset_registers();
    std::fill_n(cpu_.x, 32, 0);
    for (unsigned n = 0; n < 32; ++n) {
        std::fill_n(engine64_vector(engine_, n), 2, 0);
    }
    engine64_set_fpcr(engine_, 0);
    engine64_set_fpsr(engine_, 0);
    *cpu_.pc = vector;
    system_error_ = event_ = false;
    main_tlb_.flush();
    walk_hints_.forget();
    flush_micro_tlbs();
    set_pstate(pstate::kMasks | 3 << 2 | 1);
}

bool Core::should_wake() const {
    if (activity_ == Activity::AwaitingEvent) {
        return event_ || due_interrupt();
    }
    const auto pending = [this](Vector vector) {
        return asserted(vector, false) || asserted(vector, true);
    };
    return activity_ == Activity::AwaitingInterrupt && !off_when_idle_ &&
           (pending(IRQ) || pending(FIQ) || pending(SERROR));
}

void Core::sleep() {
    if (observer_ != nullptr) {
        observer_->slept();
    }
    catch_up();
    while (!power_changed_ && !should_wake()) {
        if (off_when_idle_ && activity_ == Activity::AwaitingInterrupt) {
            in_kernel([this] {
                power_off();
                on_powered_off();
            });
            return;
        }
        Tick until = kNever;
        if (activity_ == Activity::AwaitingEvent) {
            until = std::min(timers_.next_event(Timers::Virtual, system_[CNTKCTL_EL1], reached_),
                             timers_.next_event(Timers::Physical, system_[CNTHCTL_EL2], reached_));
        }
        close_account();
        asleep_ = true;
        reached_ = std::max(reached_, runner_.sleep_until(until));
        pipeline_.skip_to(clock_.cycles_at(clock_.edge_from(reached_)));
        close_account();
        asleep_ = false;
        event_ = event_ || reached_ >= until;
    }
    if (!power_changed_) {
        event_ = event_ && activity_ != Activity::AwaitingEvent;
        activity_ = Activity::Running;
    }
    alert();
}

void Core::send_event(unsigned cores) {
    for_each_bit(cores, [&](unsigned n) {
        Core& core = *family_[n];
        core.event_ = true;
        if (core.activity_ == Activity::AwaitingEvent) {
            in_kernel([&] { core.runner_.wake(); });
        }
    });
}

void Core::alert() {
    attention_ = due_ = 0;
    if (lane_ != nullptr) {
        lane_->wary = 1;
    }
}

// Lets all that is earlier happen, before the core touches something shared.
void Core::catch_up() {
    reached_ = std::max(reached_, now());
    runner_.reach(reached_);
    alert();
}

// Whether the instruction in focus must not run. The core waits for the others only at times that
// do not depend on how the run is cut into slices.
bool Core::interrupted() {
    while (pipeline_.now() >= attention_) {
        uint64_t calm = ones(48);
        if (TW_UNLIKELY(pmu_.may_interrupt() || pmu_line_)) {
            pmu_.settle();
            calm = pmu_.cycles_without_interrupt();
            if (pmu_.interrupting() != pmu_line_) {
                in_kernel([this] { pmu_irq.write(pmu_line_ = !pmu_line_); });
            }
        }
        reached_ = std::max(reached_, std::min(due_, now()));
        runner_.reach(reached_);
        if (power_changed_ || due_interrupt()) {
            alert();
            return true;
        }
        due_ = runner_.coarse_horizon(reached_, std::max(config_.quantum, clock_.period()));
        attention_ =
            std::min(clock_.cycles_at(due_ + clock_.period() - 1), pipeline_.now() + calm + 1);
    }
    return false;
}

void Core::account(Statistics& statistics, uint64_t cycle) const {
    Usage& usage = statistics.worlds[secure_ ? 1 : 0];
    const uint64_t cycles = std::max(cycle, accounted_cycles_) - accounted_cycles_;
    (asleep_ ? statistics.sleep_cycles : usage.cycles) += cycles;
    usage.instructions +=
        std::max(pipeline_.instructions(), accounted_instructions_) - accounted_instructions_;
}

void Core::close_account() {
    account(statistics_, pipeline_.now());
    accounted_cycles_ = std::max(accounted_cycles_, pipeline_.now());
    accounted_instructions_ = std::max(accounted_instructions_, pipeline_.instructions());
}

Statistics Core::statistics() const {
    Statistics statistics = statistics_;
    account(statistics, clock_.cycles_at(host_.now()));
    return statistics;
}

Level1::Counts Core::cache_counts() const {
    Level1::Counts counts = l1_.counts;
    counts.fetches = std::max(fetch_.blocks, counts.fetch_misses + counts.uncached_fetches);
    counts.accesses += lane_ != nullptr ? lane_->hits : 0;
    return counts;
}

uint64_t Core::total_of(unsigned event) const {
    const Level1::Counts& counts = l1_.counts;
    switch (event) {
    case CPU_CYCLES:
        return busy_cycles();
    case INST_RETIRED:
        return pipeline_.instructions();
    case L1I_CACHE:
        return fetch_.blocks;
    case L1I_CACHE_REFILL:
        return counts.fetch_misses;
    case L1D_CACHE:
        return cache_counts().accesses;
    case MEM_ACCESS:
        return cache_counts().accesses + counts.uncached;
    case L1D_CACHE_REFILL:
        return counts.misses;
    case L1D_CACHE_WB:
        return counts.evictions;
    case L2D_CACHE:
        return counts.l2_accesses;
    case L2D_CACHE_REFILL:
        return counts.l2_misses;
    case L2D_CACHE_WB:
        return counts.l2_write_backs;
    case BR_PRED:
        return pipeline_.branches;
    case BR_MIS_PRED:
        return pipeline_.mispredicts;
    default:
        return event < events_.size() ? events_[event] : 0;
    }
}

} // namespace twoworlds::a53
