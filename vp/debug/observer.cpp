#include "debug/observer.h"

#include <algorithm>
#include <utility>

namespace twoworlds {

namespace {

constexpr size_t kOpenCalls = 64; // one that never returns is forgotten in the end
constexpr uint64_t kMagicReturn = 0xFE00'0000;

} // namespace

void Observer::attach(bool on) {
    if (std::exchange(attached_, on) != on) {
        executed_secure_ = core_.registers().at("secure") != 0;
        transition_ = "awake";
        restart_profile();
        core_.observe_with(on ? this : nullptr);
    }
}

void Observer::restart_profile() {
    account_ = nullptr;
    last_executed_ = nullptr;
    span_length_ = 0;
    accounts_.clear();
    settled_cycles_ = core_.busy_cycles();
    core_.read_stalls(settled_stalls_);
    refusals_seen_ = host_.log.refusals(id_);
}

const std::map<Observer::Place, Observer::Account>& Observer::profile() {
    settle();
    return accounts_;
}

// Without an account, what has been spent is left for the next.
void Observer::settle() {
    if (account_ == nullptr) {
        return;
    }
    const uint64_t cycles = std::max(core_.busy_cycles(), settled_cycles_);
    account_->cycles += cycles - std::exchange(settled_cycles_, cycles);
    core_.read_stalls(stalls_);
    settled_stalls_.resize(stalls_.size());
    account_->stalls.resize(stalls_.size());
    for (size_t n = 0; n < stalls_.size(); ++n) {
        account_->stalls[n] += stalls_[n] - settled_stalls_[n];
    }
    stalls_.swap(settled_stalls_);
}

void Observer::move_to(uint64_t pc, bool secure) {
    settle();
    const uint64_t place = physical(pc);
    uint64_t linked = pc;
    for (const Alias& alias : watch_.aliases) {
        linked = place - alias.physical < alias.length ? alias.linked + (place - alias.physical)
                                                       : linked;
    }
    const auto& boundaries = watch_.boundaries;
    const auto after = std::upper_bound(boundaries.begin(), boundaries.end(), linked);
    span_start_ = after == boundaries.begin() ? 0 : *(after - 1);
    span_length_ = (after == boundaries.end() ? ~uint64_t{0} : *after) - span_start_;
    span_start_ += pc - linked;
    secure_ = secure;
    account_ = &accounts_[{secure, span_start_, place - (pc - span_start_)}];
}

bool Observer::execute(const Step& step) {
    approach(step.pc, step.secure);
    const bool arrived = std::exchange(last_executed_, account_) != account_;
    const bool called = arrived && step.pc == span_start_;
    ++account_->instructions;
    account_->calls += called ? 1 : 0;

    const bool switched = std::exchange(executed_secure_, step.secure) == !step.secure;
    // A trace starts with a mark from each core that runs.
    const char* transition = std::exchange(transition_, watch_.tracing ? nullptr : "awake");
    const unsigned taken = std::exchange(exception_, 0);
    if (watch_.tracing && (transition != nullptr || switched)) {
        mark(transition != nullptr ? transition : "world", step.pc,
             taken != 0 ? taken : step.handler);
    }
    if (arrived && watch_.tracing_functions) {
        mark("function", step.pc);
    }
    if (called || !calls_.empty()) {
        time_calls(step, called);
    }

    const uint64_t refusals = host_.log.refusals(id_);
    const bool refused = std::exchange(refusals_seen_, refusals) != refusals;
    if ((std::exchange(faulted_, false) || refused) && watch_.halt_on_fault) {
        return halt("fault", step.pc);
    }
    if (switched && watch_.halt_on_world_switch) {
        return halt("world", step.pc);
    }
    if (std::exchange(restart_, std::nullopt) == step.pc) {
        return false;
    }
    if (watch_.breakpoints.count(step.pc) != 0) {
        return halt("breakpoint", step.pc);
    }
    return watch_.stepping.count(id_) != 0 && halt("step", step.pc);
}

bool Observer::access(uint64_t address, unsigned size, bool write) {
    for (const Watchpoint& point : watch_.watchpoints) {
        if ((write ? point.writes : point.reads) &&
            (address - point.address < point.length || point.address - address < size)) {
            return halt(write ? "write" : "read", std::max(address, point.address));
        }
    }
    return false;
}

template <typename Test> void Observer::end_calls(const Test& test) {
    for (auto call = calls_.begin(); call != calls_.end();) {
        if (test(call->entry)) {
            watch_.marks.push_back({core_.now(), id_, call->entry.secure, "returned",
                                    call->entry.pc, call->physical,
                                    static_cast<int64_t>(call->time)});
            call = calls_.erase(call);
        } else {
            ++call;
        }
    }
}

// The stack pointer tells one thread's call from another's.
void Observer::time_calls(const Step& step, bool called) {
    end_calls([&](const Step& entry) {
        return step.pc == (entry.lr & ~uint64_t{1}) &&
               (step.sp == entry.sp || step.secure != entry.secure);
    });
    if (called && watch_.timed_functions.count(step.pc) != 0) {
        if (calls_.size() == kOpenCalls) {
            calls_.erase(calls_.begin());
        }
        calls_.push_back({step, core_.now(), physical(step.pc)});
        mark("called", step.pc);
    }
}

void Observer::interrupted() {
    settle();
    account_ = nullptr;
    span_length_ = 0;
}

void Observer::took_exception(int number, bool fault) {
    transition_ = "exception";
    exception_ = number;
    faulted_ = faulted_ || fault;
    last_executed_ = nullptr;
}

void Observer::returned(unsigned handler) {
    end_calls([handler](const Step& entry) {
        return entry.lr >= kMagicReturn && entry.handler == handler;
    });
    transition_ = "resumed";
}

void Observer::slept() {
    if (watch_.tracing) {
        mark("asleep", span_start_);
    }
    transition_ = "awake";
}

uint64_t Observer::physical(uint64_t address) {
    const auto found = core_.physical(address);
    return found ? *found : address;
}

void Observer::mark(const char* kind, uint64_t address, int64_t value) {
    watch_.marks.push_back({core_.now(), id_, secure_, kind, address, physical(address), value});
}

bool Observer::halt(const char* reason, uint64_t address) {
    watch_.halt = {core_.now(), id_, reason, address};
    watch_.latest_halt = std::max(watch_.latest_halt, core_.now());
    return true;
}

} // namespace twoworlds
