#include "cpu/m33/core.h"

namespace twoworlds::m33 {

namespace {

// None of these changes a cycle, only the speed.
constexpr unsigned kWorthwhileSprint = 32; // instructions
constexpr unsigned kWorthwhileWithoutTiming = 64;
constexpr unsigned kMostPatience = 1024;
constexpr unsigned kShortestVenture = 64; // cycles
constexpr unsigned kLongestVenture = 16384;
constexpr size_t kMostRecords = 1 << 14;

} // namespace

Sprinter::Sprinter(Core& core, CodeCache& cache)
    : core_(core), cache_(cache), recorder_(core.pipeline_, cache),
      checkpoint_(core.state_, cache.lines), probe_(core.state_, cache.lines),
      venture_cycles_(kShortestVenture) {}

void Sprinter::forget_segments() {
    recorder_.abandon();
    if (forgotten_.empty()) {
        forgotten_.swap(segments_);
    } else {
        std::move(segments_.begin(), segments_.end(), std::back_inserter(forgotten_));
        segments_.clear();
    }
    code_lines_.clear();
}

EngineExit Sprinter::run() { return exact_ahead_ == 0 && make_plan() ? sprint() : run_exactly(); }

EngineExit Sprinter::run_exactly() {
    countdown_ = std::max(exact_ahead_, 1U) + 1;
    engine_choose_translation(core_.engine_, false);
    const EngineExit exit = engine_run(core_.engine_);
    if (recorder_.active()) {
        finish_recording(exit == ENGINE_MAGIC_RETURN && countdown_ == 1);
    }
    exact_ahead_ = std::min(countdown_, patience_);
    return exit;
}

void Sprinter::reconsider(const Instruction& next) {
    if (recorder_.active()) {
        if (!finish_recording(true)) {
            countdown_ = lose_patience();
            return;
        }
    } else if (patience_ != 0 && !next.starts_block) {
        countdown_ = 1; // so that few blocks are translated from their middle
        return;
    }
    if (make_plan()) {
        core_.retry();
    }
    countdown_ = lose_patience();
}

void Sprinter::start_recording() {
    if (!recorder_.counts()) {
        for (uint64_t* counter : {&core_.instructions_, &cache_.counts.hits, &cache_.counts.misses,
                                  &cache_.counts.uncached}) {
            recorder_.count(*counter);
        }
        recorder_.count(core_.pipeline_.cache_path().stalls);
        for (Path& path : core_.matrix_.paths(core_.id_)) {
            recorder_.count(path.stalls);
        }
    }
    kernel_turns_ = core_.runner_.kernel_turns();
    recorder_.start(*stopped_before_, posture_, unknown_variant_);
}

bool Sprinter::finish_recording(bool complete) {
    // The kernel may have changed a clock or the cache on the way.
    if (!complete || kernel_turns_ != core_.runner_.kernel_turns()) {
        recorder_.spoil();
    }
    return recorder_.finish();
}

void Sprinter::record_transfer(const Window& window, uint32_t address, bool write) {
    if (core_.current_->literal && window.secure != core_.state_.secure) {
        recorder_.spoil();
    }
    recorder_.note_transfer(exact_ahead_ - countdown_, window, address, write);
}

unsigned Sprinter::lose_patience() {
    return patience_ = std::min(2 * patience_ + 2, kMostPatience);
}

// False if there can be no sprint now.
bool Sprinter::make_plan() {
    if (core_.observer_ != nullptr || core_.hold_requested_ || core_.resume_register_ != 0 ||
        *core_.cpu_.thumb == 0 || core_.state_.exception_due()) {
        return false;
    }
    const Tick now = core_.pipeline_.now();
    if (!core_.config_.timed) {
        plan_ = {core_.attention_};
        return now < plan_.limit;
    }
    Lockstep::Runner& runner = core_.runner_;
    const Tick cycle = core_.pipeline_.cycle();
    runner.alarm = core_.next_systick();
    Tick firm = std::min({runner.alarm, runner.next_event(), barrier_ > now ? barrier_ : kNever});
    Tick limit = runner.others();
    const Tick calm = std::min(firm, runner.calm_until());
    const bool venture = limit < now + kShortestVenture * cycle && limit < calm;
    if (venture) {
        firm = calm;
        limit = now + venture_cycles_ * cycle;
    }
    plan_ = {std::min(firm, limit), firm <= limit, venture};
    return now + cycle < plan_.limit;
}

EngineExit Sprinter::sprint() {
    forgotten_.clear();
    if (recorder_.size() > kMostRecords) {
        engine_discard_translations(core_.engine_);
        recorder_.clear();
    }
    set_out();
    sprinting_ = true;
    engine_choose_translation(core_.engine_, true);
    EngineExit exit = engine_run(core_.engine_);
    sprinting_ = false;
    close_writes();
    probe_.drop();
    probed_ = nullptr;

    if (exit == ENGINE_MAGIC_RETURN) {
        core_.current_ = last_segment().instructions.back();
    } else if (exit == ENGINE_UNDEFINED || exit == ENGINE_STACK_OVERFLOW) {
        for (const Instruction* instruction : last_segment().instructions) {
            if (instruction->pc == core_.cpu_.r[PC]) { // the exact way will fail there too
                stop_ = Stop::Surprise;
                stopped_at_ = instruction;
                *core_.cpu_.it_state = instruction->it_state;
                exit = ENGINE_LEFT;
            }
        }
    }
    const uint64_t before = core_.instructions_;
    if (!core_.config_.timed) {
        arrive_untimed();
    } else if (!arrive()) {
        return ENGINE_LEFT;
    }
    choose_next_way(core_.instructions_ - before);
    if (stop_ == Stop::Unknown) {
        start_recording();
        return run_exactly();
    }
    return exit;
}

void Sprinter::set_out() {
    if (std::exchange(windows_generation_, core_.windows_.generation()) != windows_generation_) {
        shortcuts_.close_reads();
    }
    lane_ = engine_lane(core_.engine_);
    lane_->stamp = sprint_ = ++stamp_;
    stop_ = Stop::Boundary;
    stopped_before_ = nullptr;
    const Tick ahead = plan_.limit - core_.pipeline_.now();
    if (!core_.config_.timed) {
        lane_->shortcuts = shortcuts_.table(core_.table_, nullptr, false);
        first_budget_ = static_cast<int64_t>((ahead - 1) / core_.pipeline_.cycle() + 1);
        ration(first_budget_);
        return;
    }
    ration(static_cast<int64_t>(ahead));
    posture_ = first_posture_ = recorder_.posture();
    core_.attention_ = kNever; // unless an instruction unmasks an exception
    ports_.clear();
    checkpoint_.drop();
    if (plan_.venture) {
        checkpoint_.take(core_.engine_, core_.fpu_prepared());
    }
}

Segment& Sprinter::last_segment() const {
    return core_.config_.timed ? *passage_->segment
                               : static_cast<Segment&>(const_cast<EngineGate&>(*lane_->passed));
}

void Sprinter::arrive_untimed() {
    int64_t instructions = first_budget_ - left();
    if (stop_ == Stop::Surprise) {
        instructions -= last_segment().cost - stopped_at_->position;
    }
    core_.pipeline_.skip(instructions);
    core_.instructions_ += instructions;
}

// Brings the pipeline and the counts up to date. False if the sprint had to be undone.
bool Sprinter::arrive() {
    Pipeline& pipeline = core_.pipeline_;
    const Tick start = pipeline.now();
    const bool surprised = stop_ >= Stop::Surprise;
    if (surprised) {
        --passage_->runs;
        reserve_ += passage_->duration;
        posture_ = passage_->from;
        unapplied_ = nullptr;
    }
    update_cache();
    const Tick end = plan_.limit - left();
    bool stands = true;
    if (end != start) {
        pipeline.restore(*posture_, end);
    }
    if (plan_.venture && surprised) {
        stands = false; // since the part of a segment cannot wait for its turn
        barrier_ = end + 1;
    } else if (plan_.venture && end != start) {
        stands = core_.runner_.commit(pipeline.passed(), ports_);
        venture_cycles_ = std::clamp(stands ? 2 * venture_cycles_ : venture_cycles_ / 4,
                                     kShortestVenture, kLongestVenture);
    }
    tally(stands);
    if (stands) {
        pipeline.occupy_ports();
    } else {
        checkpoint_.restore();
        pipeline.restore(*first_posture_, start);
        core_.refresh();
        exact_ahead_ = surprised ? 0 : lose_patience();
    }
    if (stands && surprised) {
        retrace(*passage_, stopped_at_->position);
    }
    if (stop_ == Stop::Outdated) {
        passage_->segment->passages.remove_if([this](const Passage& p) { return &p == passage_; });
    }
    const bool due = core_.state_.exception_due();
    core_.attention_ =
        due ? 0 : std::min(core_.quiet_until(pipeline.passed()), core_.next_systick());
    return stands;
}

void Sprinter::tally(bool keep) {
    for (Passage* passage : taken_) {
        const uint64_t runs = std::exchange(passage->runs, 0);
        for (const auto& [counter, amount] : passage->tallies) {
            *counter += keep ? runs * amount : 0;
        }
        if (keep && (stop_ < Stop::Surprise || passage != passage_)) {
            for (const Passage::Use& use : passage->uses) {
                Tick& free_at = use.slave->port->free_at;
                free_at = std::max(free_at, plan_.limit - passage->left_at_start + use.free_at);
            }
        }
    }
    taken_.clear();
}

// Times the first instructions of a passage, which the engine has run.
void Sprinter::retrace(const Passage& passage, unsigned instructions) {
    Pipeline& pipeline = core_.pipeline_;
    auto transfer = passage.transfers.begin();
    for (unsigned position = 0; position < instructions; ++position) {
        const Instruction& instruction = *passage.segment->instructions[position];
        pipeline.issue(instruction, [](Tick /*time*/) {});
        if (position == 0 && passage.variant == kAnnulled) {
            pipeline.annul();
        } else if (instruction.op == Op::Divide) {
            pipeline.finish_at(pipeline.next_beat() + passage.variant * pipeline.cycle());
        } else if (instruction.op == Op::FloatingPoint) {
            pipeline.use_fpu(instruction);
        } else if (instruction.op == Op::Isb) {
            pipeline.flush(pipeline.now());
        }
        for (; transfer != passage.transfers.end() && transfer->position == position; ++transfer) {
            pipeline.transfer(*transfer->path, transfer->address, transfer->secure,
                              transfer->write);
        }
    }
    core_.instructions_ += instructions;
}

void Sprinter::choose_next_way(uint64_t instructions) {
    const bool paid =
        instructions >= (core_.config_.timed ? kWorthwhileSprint : kWorthwhileWithoutTiming);
    if (paid) {
        patience_ = 0;
    }
    if (stop_ == Stop::Unknown) {
        exact_ahead_ = stopped_before_->instructions.size();
    } else if (stop_ == Stop::Limit && !plan_.firm && paid) {
        exact_ahead_ = 0;
    } else {
        const unsigned needed = stop_ == Stop::Boundary      ? 0
                                : stopped_before_ != nullptr ? stopped_before_->instructions.size()
                                                             : 1;
        exact_ahead_ = needed + (paid ? 0 : lose_patience());
    }
}

} // namespace twoworlds::m33
