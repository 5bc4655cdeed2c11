#include "cpu/a9/core.h"

namespace twoworlds::a9 {

void Core::hold() {
    hold_requested_ = true;
    boot_address_.reset();
    alert();
    runner_.wake();
}

void Core::start(uint32_t pc) {
    hold();
    boot_address_ = pc;
}

void Core::set_clock_stopped(bool stopped) {
    clock_stopped_ = stopped;
    alert();
    runner_.wake();
}

void Core::run() {
    for (;;) {
        const bool settled = shortened_.empty();
        if (settled && hold_requested_) {
            reset();
        } else if (settled && (activity_ != Activity::Running || clock_stopped_)) {
            sleep();
        } else {
            execute();
        }
    }
}

void Core::reset() {
    current_ = nullptr;
    reached_ = std::max(reached_, kernel_time());
    pipeline_.restart(std::max(pipeline_.now(), clock_.cycles_at(clock_.edge_from(reached_))));
    close_account();
    activity_ = boot_address_ ? Activity::Running : Activity::Held;
    const uint32_t entry = boot_address_.value_or(0);
    boot_address_.reset();
    hold_requested_ = event_ = false;

    state_ = {};
    reset_cp15();
    debug_.reset();
    pmu_.reset();
    l1_.invalidate_data();
    l1_.instructions.invalidate();
    l1_.clear_reservation();
    l1_.eviction_error = BusError::None;
    main_tlb_.invalidate({false, {}, {}});
    main_tlb_.invalidate({true, {}, {}});
    pipeline_.predictor.invalidate();
    std::fill_n(cpu_.r, 16, 0);
    cpu_.r[PC] = entry & (has_bit(entry, 0) ? ~1U : ~3U);
    *cpu_.thumb = entry & 1;
    *cpu_.it_state = 0;
    engine_set_apsr(engine_, 0, ~0U);
    engine_set_fpscr(engine_, 0);
    engine_set_big_endian(engine_, false);
    cp15_changed(SCTLR);
    drive_pmu_interrupt();
}

bool Core::should_wake() const {
    switch (clock_stopped_ ? Activity::Held : activity_) {
    case Activity::Running:
        return true;
    case Activity::AwaitingInterrupt:
        return irq.read() || fiq.read() || state_.pending_abort != fault::NONE;
    case Activity::AwaitingEvent:
        return event_ || due_interrupt();
    default:
        return false;
    }
}

void Core::sleep() {
    if (observer_ != nullptr) {
        observer_->slept();
    }
    catch_up();
    while (!hold_requested_ && !should_wake()) {
        close_account();
        asleep_ = true;
        reached_ = std::max(reached_, runner_.sleep_until(kNever));
        pipeline_.restart(std::max(pipeline_.now(), clock_.cycles_at(clock_.edge_from(reached_))));
        close_account();
        asleep_ = false;
    }
    if (!hold_requested_) {
        event_ = event_ && activity_ != Activity::AwaitingEvent;
        activity_ = Activity::Running;
    }
}

void Core::send_event() {
    event_ = other_->event_ = true;
    if (other_->activity_ == Activity::AwaitingEvent) {
        in_kernel([this] { other_->runner_.wake(); });
    }
}

void Core::alert() {
    attention_ = due_ = 0;
    lane_->wary = 1;
}

// Lets all that is earlier happen, before the core touches something shared.
void Core::catch_up() {
    reached_ = std::max(reached_, clock_.time_of(pipeline_.now()));
    runner_.reach(reached_);
    alert();
}

// Whether the instruction in focus must not run. The core waits for the others only at times that
// do not depend on how the run is cut into slices.
bool Core::interrupted() {
    while (pipeline_.now() >= attention_) {
        reached_ = std::max(reached_, due_);
        runner_.reach(reached_);
        if (l1_.eviction_error != BusError::None) {
            pend_abort(std::exchange(l1_.eviction_error, BusError::None));
        }
        if (hold_requested_ || clock_stopped_ || due_interrupt()) {
            alert();
            return true;
        }
        due_ = runner_.coarse_horizon(reached_, std::max(config_.quantum, clock_.period()));
        attention_ = clock_.cycles_at(due_ + clock_.period() - 1);
    }
    return false;
}

uint64_t Core::instructions() const {
    const Block& block = pipeline_.block();
    const bool within = current_ != nullptr && current_->pc - block.pc < block.bytes.size();
    return within ? instructions_ - (block.count - current_->index) : instructions_;
}

void Core::account(Statistics& statistics, uint64_t cycle) const {
    Usage& usage = statistics.worlds[secure_ ? 1 : 0];
    const uint64_t cycles = std::max(cycle, accounted_cycles_) - accounted_cycles_;
    (asleep_ ? statistics.sleep_cycles : usage.cycles) += cycles;
    usage.instructions +=
        std::max(instructions(), accounted_instructions_) - accounted_instructions_;
}

void Core::close_account() {
    account(statistics_, pipeline_.now());
    accounted_cycles_ = std::max(accounted_cycles_, pipeline_.now());
    accounted_instructions_ = std::max(accounted_instructions_, instructions());
}

Statistics Core::statistics() const {
    Statistics statistics = statistics_;
    account(statistics, clock_.cycles_at(host_.now()));
    return statistics;
}

Event Core::event() const {
    Event event;
    event.time = now();
    event.core = id_;
    event.secure = secure_;
    event.pc = resume_at_.value_or(current_ != nullptr ? current_->pc : cpu_.r[PC]);
    return event;
}

L1Caches::Counts Core::data_counts() const {
    L1Caches::Counts counts = l1_.data_counts;
    counts.accesses += lane_->hits;
    return counts;
}

uint64_t Core::total_of(unsigned event) const {
    const StallLedger& ledger = pipeline_.ledger;
    switch (event) {
    case CYCLE:
    case CLOCKED_CYCLE:
        return pipeline_.now() - statistics_.sleep_cycles;
    case INSTRUCTION:
        return instructions();
    case FETCH_MISS:
        return l1_.instruction_counts.misses;
    case DATA_MISS:
        return l1_.data_counts.misses;
    case DATA_ACCESS:
        return data_counts().accesses;
    case DATA_EVICTION:
        return l1_.evictions;
    case COHERENT_MISS:
        return l1_.coherent_misses;
    case COHERENT_HIT:
        return l1_.coherent_hits;
    case MISPREDICT:
        return pipeline_.mispredicts;
    case FETCH_STALL:
        return ledger.total(Cause::Fetch);
    case DATA_STALL:
        return ledger.total(Cause::Load) + ledger.total(Cause::Store) +
               ledger.total(Cause::Uncached);
    case WRITE_STALL:
        return ledger.total(Cause::Store);
    case BARRIER_STALL:
        return ledger.total(Cause::Barrier);
    case WALK_STALL:
        return events_[INSTRUCTION_WALK_STALL] + events_[DATA_WALK_STALL];
    case INSTRUCTION_TLB_STALL:
        return ledger.total(Cause::InstructionTlb);
    case DATA_TLB_STALL:
        return ledger.total(Cause::DataTlb);
    default:
        return events_[event];
    }
}

void Core::count_for_pmu(const Instruction& instruction) {
    events_[TRANSFER_INSTRUCTION] += instruction.loads || instruction.stores ? 1 : 0;
    events_[VFP_INSTRUCTION] += (instruction.extensions & VFP) != 0 ? 1 : 0;
    events_[NEON_INSTRUCTION] += instruction.extensions == NEON ? 1 : 0;
    drive_pmu_interrupt();
}

void Core::drive_pmu_interrupt() {
    if (pmu_.interrupting() != pmu_line_) {
        pmu_line_ = !pmu_line_;
        in_kernel([this] { pmu_irq.write(pmu_line_); });
    }
}

} // namespace twoworlds::a9
