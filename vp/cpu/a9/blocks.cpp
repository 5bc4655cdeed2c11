// Entering a block: through its gate, or warily.
#include "cpu/a9/core.h"

namespace twoworlds::a9 {

void Core::begin(const Block& block) {
    instructions_ += block.count;
    l1_.instruction_counts.accesses += block.lines;
    pipeline_.begin(block);
}

// Its gate would not let the block pass.
void Core::enter(Block& block) {
    lane_->budget += block.cost;
    close_gates();
    lane_->trail = trail_.data();
    if (block.stamp != code_view_ || lane_->wary != 0) {
        enter_warily(block);
    } else if (begin(block); pipeline_.end() >= attention_) {
        lane_->wary = 1;
        look_ahead(*block.first);
    }
    if (lane_->wary == 0) {
        open_gates(block);
    } else {
        lane_->budget = 0;
    }
}

// With timing a gate costs the most cycles that its block can take. Without, it counts: it holds
// instructions in its upper half, and lines of code in its lower.
int64_t Core::cost_of(const Block& block) const {
    return config_.timed ? std::max<int64_t>(block.cycles + block.slack, kLeastCost)
                         : int64_t{block.count} << 32 | block.lines;
}

void Core::open_gates(const Block& block) {
    const uint64_t room = std::min(attention_ - pipeline_.end() - 1, kLargestGrant);
    lane_->budget = granted_ =
        static_cast<int64_t>(config_.timed ? room - block.slack : room << 32 | UINT32_MAX);
    lane_->stamp = code_view_;
}

// Accounts for the blocks that have passed their gates.
void Core::settle_gates() {
    const uint64_t spent = std::exchange(granted_, 0) - std::exchange(lane_->budget, 0);
    if (config_.timed) {
        const Pipeline::Totals totals = pipeline_.replay(&trail_[1], lane_->trail);
        instructions_ += totals.instructions;
        l1_.instruction_counts.accesses += totals.lines;
    } else {
        pipeline_.skip_to(*static_cast<const Block*>(lane_->passed), spent >> 32);
        instructions_ += spent >> 32;
        l1_.instruction_counts.accesses += static_cast<uint32_t>(spent);
    }
}

void Core::set_watched(bool watched) {
    if (std::exchange(watched_, watched) != watched) {
        l1_.shortcuts.close_all();
    }
}

void Core::enter_warily(Block& block) {
    // Translating again takes no simulated time, so cycles never depend on what was translated
    // before.
    if (translated_for_observer_ != (observer_ != nullptr) ||
        (block.stamp != code_view_ && !recognise(block))) {
        engine_reject_translation(engine_, block.translation);
        cpu_.r[PC] = block.pc;
        *cpu_.it_state = block.first->it_state;
        leave();
    }
    const Block& before = pipeline_.block();
    fetched_.valid = fetched_.valid && block.pc == before.end;
    const bool watched = pmu_.watching() || debug_.armed();
    set_watched(watched || translated_for_observer_);
    if (watched && before.branch != Branch::None) {
        ++events_[PREDICTABLE_BRANCH];
        events_[PC_CHANGE] += !before.conditional || block.pc != before.end ? 1 : 0;
        events_[DIRECT_BRANCH] += before.direct ? 1 : 0;
        events_[RETURN] += before.branch == Branch::Return ? 1 : 0;
    }
    begin(block);
    lane_->wary = must_be_wary() ? 1 : 0;
    if (lane_->wary != 0) {
        look_ahead(*block.first);
    }
}

bool Core::must_be_wary() const {
    return pipeline_.end() >= attention_ || pipeline_.unsettled() ||
           pipeline_.block().stamp != code_view_ || watched_;
}

// Its instructions have already been timed, as part of the block that it was cut from.
void Core::enter_shortened(const Block& block) {
    if (block.bytes != shortened_) {
        engine_reject_translation(engine_, block.translation);
        cpu_.r[PC] = block.pc;
        *cpu_.it_state = block.first->it_state;
        leave();
    }
    shortened_.clear();
}

void Core::look_ahead(const Instruction& first) {
    const Block& block = pipeline_.block();
    for (const Instruction* instruction = &first; instruction != nullptr;
         instruction = instruction->next) {
        focus(*instruction);
        const bool imminent = instruction == &first;
        Observer* observer = translated_for_observer_ ? observer_ : nullptr;
        if (observer != nullptr) {
            observer->approach(instruction->pc, secure_);
        }
        const bool known = block.stamp == code_view_;
        const bool fetched = known || fetch(*instruction);
        pipeline_.follow(*instruction);
        const bool stopped = pipeline_.now() >= attention_ && interrupted();
        const bool caught = debug_.armed() && debug_.breaks(instruction->pc, state_);
        const bool disabled = (instruction->extensions & ~extensions_) != 0 &&
                              (instruction->index != 0 || passes(*instruction));
        if (TW_UNLIKELY(stopped || !fetched || caught || disabled)) {
            if (!imminent) {
                run_only(first);
            }
            if (stopped) {
                interrupt();
            }
            if (!fetched) {
                fail_fetch();
            }
            if (caught) {
                debug_.entered(DebugUnit::BREAKPOINT);
                prefetch_abort(fault::DEBUG, instruction->pc);
            }
            if (instruction->index != 0) { // to look at its condition in a block of its own
                rewind();
                leave();
            }
            report_forbidden_extensions(instruction->extensions);
            undefined();
        }
        if (TW_UNLIKELY(pmu_.watching())) {
            count_for_pmu(*instruction);
        }
        if (observer != nullptr && observer == observer_) {
            report_instruction();
        }
        if (instruction->unpredictable() || translated_for_observer_) {
            break;
        }
    }
    lane_->wary = must_be_wary() ? 1 : 0;
}

bool Core::passes(const Instruction& instruction) const {
    return instruction.condition == kAlways ||
           condition_holds(instruction.condition, engine_apsr(engine_));
}

// From `first` up to the instruction in focus, which then begins a block of its own.
void Core::run_only(const Instruction& first) {
    const Block& block = pipeline_.block();
    shortened_.assign(block.bytes, first.pc - block.pc, current_->pc - first.pc);
    shortened_count_ = current_->index - first.index;
    rewind();
    cpu_.r[PC] = first.pc;
    *cpu_.it_state = first.it_state;
    leave();
}

void Core::rewind() {
    instructions_ = instructions();
    cpu_.r[PC] = current_->pc;
    *cpu_.it_state = current_->it_state;
    pipeline_.restart(pipeline_.now(), current_->pc);
    current_ = nullptr;
}

void Core::retire() {
    cpu_.r[PC] = current_->pc + current_->size;
    *cpu_.it_state = next_it_state(current_->it_state);
    pipeline_.restart(pipeline_.end());
    current_ = nullptr;
}

} // namespace twoworlds::a9
