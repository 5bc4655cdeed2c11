#include <cstring>

#include "cpu/m33/core.h"

namespace twoworlds::m33 {

namespace {

constexpr unsigned kLongestSegment = 48;
constexpr unsigned kMostPassages = 256; // of one segment
// A venture keeps off a port that another core asked for this recently.
constexpr unsigned kQuietCycles = 256;
constexpr unsigned kNonSecureSp = 0x98; // a write to it can fault

bool only_exact(const Instruction& instruction) {
    const uint32_t e = instruction.encoding;
    switch (instruction.op) {
    case Op::Nop:
    case Op::Isb:
    case Op::Cps:
        return false;
    case Op::Mrs:
        return field(e, 11, 8) == PC;
    case Op::Msr:
        return field(e, 19, 16) == PC || field(e, 7, 0) == kNonSecureSp;
    default:
        return instruction.replaced() || instruction.unprivileged;
    }
}

bool has_variants(const Instruction& instruction) {
    const bool like_a_nop = instruction.op == Op::Plain && !instruction.transfers &&
                            instruction.cycles == 1 && instruction.late_results == 0 &&
                            !instruction.sets_flags;
    return instruction.op == Op::Divide || (instruction.condition != kAlways && !like_a_nop);
}

Segment& segment_at(const void* argument) {
    return *static_cast<Segment*>(const_cast<void*>(argument));
}

} // namespace

Sprinter& Sprinter::of(void* core) { return static_cast<Core*>(core)->sprinter_; }

EngineStep Sprinter::describe(Instruction& instruction) {
    const bool timed = core_.config_.timed;
    EngineStep step{};
    step.descriptor = &instruction;
    if (only_exact(instruction)) {
        step.instead = [](void* core, const void* at) {
            of(core).stop(Stop::Refused, *static_cast<const Instruction*>(at));
        };
        step.ends_block = true;
        return step;
    }
    if (instruction.starts_block || segment_ended_ || (timed && has_variants(instruction))) {
        step.argument = &segments_.emplace_back();
        if (!timed) {
            step.gate = &segments_.back();
            step.before = [](void* core, const void* s) { of(core).admit_untimed(segment_at(s)); };
        } else if (has_variants(instruction)) {
            step.before = [](void* core, const void* s) {
                of(core).enter(segment_at(s), of(core).variant_of(*segment_at(s).instructions[0]));
            };
        } else {
            step.before = [](void* core, const void* s) { of(core).enter(segment_at(s), 0); };
        }
    }
    Segment& segment = segments_.back();
    instruction.position = segment.cost++;
    segment.instructions.push_back(&instruction);
    const auto* bytes = reinterpret_cast<const uint8_t*>(&instruction.bytes);
    segment.bytes.insert(segment.bytes.end(), bytes, bytes + instruction.size);
    segment.divides = segment.divides || instruction.op == Op::Divide;
    segment.uses_fpu = segment.uses_fpu || instruction.op == Op::FloatingPoint;
    segment_ended_ =
        instruction.op == Op::Msr || instruction.op == Op::Cps || segment.cost == kLongestSegment;

    if (instruction.op == Op::Nop || instruction.op == Op::Isb) {
        step.instead = [](void* /*core*/, const void* /*instruction*/) {};
    } else if (instruction.replaced()) {
        step.instead = [](void* core, const void* replaced) {
            of(core).emulate(*static_cast<const Instruction*>(replaced));
        };
    }
    step.takes_shortcuts = !timed || !instruction.literal;
    step.transfers = transfers_for(!step.takes_shortcuts);
    return step;
}

[[gnu::always_inline]] inline void Sprinter::take(Passage& passage) {
    passage.left_at_start = left();
    lane_->budget -= passage.duration;
    ++passage.runs;
    posture_ = passage.to;
    passage_ = &passage;
    transfers_ = 0;
    lane_->shortcuts = passage.shortcuts;
}

[[gnu::always_inline]] inline void Sprinter::enter(Segment& segment, Variant variant) {
    for (Passage& passage : segment.passages) {
        if (passage.from == posture_ && passage.variant == variant) {
            if (TW_UNLIKELY(passage.stamp != stamp_ || passage.duration >= lane_->budget)) {
                break;
            }
            take(passage);
            return;
        }
    }
    admit(segment, variant);
}

[[gnu::always_inline]] inline bool Sprinter::cache_agrees(const Passage& passage,
                                                          bool& changes) const {
    changes = false;
    for (const auto& [tag, outcome, foreseen] : passage.lookups) {
        const bool hit = outcome == CodeCache::Outcome::Hit;
        if (!foreseen || (hit && cache_.lines.newest(tag))) {
            continue;
        }
        if (cache_.lines.holds(tag) != hit) {
            return false;
        }
        changes = changes || outcome != CodeCache::Outcome::Bypass;
    }
    return true;
}

[[gnu::noinline]] void Sprinter::admit(Segment& segment, Variant variant) {
    if (unapplied_ != nullptr) {
        update_cache();
    }
    if (segment.stamp != sprint_) {
        check_code(segment);
    }
    auto& passages = segment.passages;
    bool changes_cache = false;
    const auto found = std::find_if(passages.begin(), passages.end(), [&](const Passage& passage) {
        return passage.from == posture_ && passage.variant == variant &&
               cache_agrees(passage, changes_cache);
    });
    if (found == passages.end()) {
        unknown_variant_ = variant;
        const bool waits = segment.waits != 0;
        segment.waits -= waits ? 1 : 0;
        if (passages.size() == kMostPassages && passages.back().sprint != sprint_) {
            passages.pop_back();
        }
        stop(waits || passages.size() == kMostPassages ? Stop::Refused : Stop::Unknown, segment);
    }
    Passage& passage = *found;
    const bool probed = probe(&passage, passage.duration);
    if (passage.duration >= left()) {
        stop(Stop::Limit, segment);
    }
    if (passage.sprint != sprint_) {
        if (!ports_agree(passage)) {
            stop(Stop::Refused, segment);
        }
        passage.sprint = sprint_;
        passage.runs_before_probe = 0;
        taken_.push_back(&passage);
        const Passage::Transfer* model =
            passage.model < 0 ? nullptr : &passage.transfers[passage.model];
        passage.shortcuts = model == nullptr ? shortcuts_.none()
                                             : shortcuts_.table(core_.table_, model->path,
                                                                on_code_bus(model->address));
    }
    if (found != passages.begin()) {
        passages.splice(passages.begin(), passages, found);
    }
    passage.stamp = probed ? 0 : stamp_;
    if (changes_cache) {
        unapplied_ = &passage;
        ++stamp_;
    }
    take(passage);
}

void Sprinter::admit_untimed(Segment& segment) {
    lane_->budget += segment.cost;
    const bool probed = probe(&segment, segment.cost);
    if (left() < segment.cost) {
        stop(Stop::Limit, segment);
    }
    check_code(segment);
    segment.stamp = probed ? 0 : sprint_;
    lane_->budget -= segment.cost;
}

// Once in a sprint: may it run, and is it still what was translated?
void Sprinter::check_code(Segment& segment) {
    const uint32_t first = segment.instructions.front()->pc;
    const Window& window = core_.table_->slot(Access::Fetch, first);
    if (!window.covers(first) || !window.covers(segment.instructions.back()->pc) ||
        (segment.divides && has_bit(core_.state_.bank().ccr, ccr::DIV_0_TRP)) ||
        (segment.uses_fpu && !core_.fpu_prepared())) {
        core_.code_window_ = &window; // so that the exact way opens it, if it is closed
        stop(Stop::Refused, segment);
    }
    if (std::memcmp(window.at(first), segment.bytes.data(), segment.bytes.size()) != 0) {
        core_.code_changed_ = true;
        stop(Stop::Refused, segment);
    }
    if (std::exchange(segment.home, window.at(first)) != segment.home) {
        protect_code(segment);
    }
    segment.stamp = sprint_;
}

// A port that this core used last is as the posture says.
bool Sprinter::ports_agree(const Passage& passage) {
    const Lockstep::Runner& runner = core_.runner_;
    if (passage.writes_code_bus && (plan_.venture || runner.others_venture())) {
        return false;
    }
    for (const auto& [slave, word_cycles, period, free_at] : passage.uses) {
        const Port* port = slave->port;
        if (port->owner != core_.id_ || slave->word_cycles != word_cycles ||
            slave->seek_cycles != 0 || slave->clock->period() != period) {
            return false;
        }
        if (!plan_.venture || std::count(ports_.begin(), ports_.end(), port) != 0) {
            continue;
        }
        for (unsigned other = 0; other < port->requested_at.size(); ++other) {
            const Tick asked = port->requested_at[other];
            if (other != core_.id_ && asked != kNever &&
                asked + kQuietCycles * period > core_.pipeline_.now()) {
                return false;
            }
        }
        if (runner.wanted(port)) {
            return false;
        }
        ports_.push_back(port);
    }
    return true;
}

// This waits until a passage is over, so that a surprise finds the cache as it was.
void Sprinter::update_cache() {
    if (unapplied_ == nullptr) {
        return;
    }
    checkpoint_.save_cache();
    probe_.save_cache();
    for (const Passage::Lookup& lookup : std::exchange(unapplied_, nullptr)->lookups) {
        if (lookup.outcome == CodeCache::Outcome::Hit) {
            cache_.lines.hit(lookup.tag);
        } else if (lookup.outcome == CodeCache::Outcome::Fill) {
            cache_.lines.fill(lookup.tag);
        }
    }
}

Variant Sprinter::variant_of(const Instruction& instruction) const {
    if (instruction.condition != kAlways &&
        !condition_holds(instruction.condition, engine_apsr(core_.engine_))) {
        return kAnnulled;
    }
    return instruction.op == Op::Divide ? core_.division_cycles(instruction) : 0;
}

// MRS, MSR and CPS.
void Sprinter::emulate(const Instruction& instruction) {
    if (variant_of(instruction) == kAnnulled) {
        return;
    }
    if (instruction.op != Op::Mrs) {
        checkpoint_.save_state();
        probe_.save_state();
    }
    const auto rights = [this] {
        return std::tuple(core_.table_, core_.state_.fpca, core_.state_.sfpa);
    };
    const auto before = rights();
    core_.emulate(instruction);
    if (core_.attention_ == 0 || rights() != before) {
        core_.leave_after(instruction);
    }
}

void Sprinter::stop(Stop why, const Instruction& at) {
    stop_ = why;
    stopped_at_ = &at;
    core_.leave_at(at.pc, at.it_state);
}

void Sprinter::stop(Stop why, Segment& before) {
    stop_ = why;
    stopped_before_ = &before;
    core_.leave_at(before.instructions[0]->pc, before.instructions[0]->it_state);
}

} // namespace twoworlds::m33
