#include "cpu/lockstep.h"

namespace twoworlds {

namespace {

namespace context = boost::context;

constexpr size_t kStackBytes = 1 << 20;
// How late a core may notice the little that can reach it with all its interrupts disabled:
// a reset, an NMI or a change of clock caused by another core.
constexpr Tick kLooseStep = kMicrosecond;
// How far the cores may leave the kernel behind when it has no event.
constexpr Tick kQuantum = 1000 * kMicrosecond;

struct BorrowedStack {
    void deallocate(context::stack_context& /*stack*/) {}
};

} // namespace

Lockstep::Runner::Runner(Lockstep& lockstep, std::function<void()> body)
    : lockstep_(lockstep), id_(lockstep.runners_.size()), body_(std::move(body)),
      stack_(context::protected_fixedsize_stack(kStackBytes).allocate()) {
    const context::preallocated stack(stack_.sp, stack_.size, stack_);
    new (&fiber_)
        context::fiber(std::allocator_arg, stack, BorrowedStack{}, [this](context::fiber&& from) {
            if (lockstep_.previous_ != nullptr) {
                lockstep_.previous_->fiber_ = std::move(from);
            }
            body_(); // for ever
            return context::fiber{};
        });
}

Lockstep::Runner::~Runner() { context::protected_fixedsize_stack(kStackBytes).deallocate(stack_); }

Tick Lockstep::Runner::sleep_until(Tick time) {
    asleep_ = true;
    lockstep_.yield(*this, time);
    asleep_ = false;
    return position_;
}

void Lockstep::Runner::wake() {
    if (asleep_) {
        position_ = std::min(position_, kernel_time());
        lockstep_.woken_.notify(sc_core::SC_ZERO_TIME);
    }
}

Tick Lockstep::Runner::loose_horizon(Tick now) const {
    const Tick step = (now / kLooseStep + 1) * kLooseStep;
    return std::max(horizon_, std::min(step, lockstep_.next_event_));
}

Tick Lockstep::Runner::coarse_horizon(Tick now, Tick step) const {
    const Tick exact = std::max(horizon_, now + 1);
    if (exact >= lockstep_.next_event_) {
        return std::max(lockstep_.next_event_, now + 1);
    }
    return std::min((exact + step - 1) / step * step, lockstep_.next_event_);
}

Tick Lockstep::Runner::others() const {
    const Runner* other = lockstep_.earliest_other(*this);
    return other != nullptr ? other->position_ : kNever;
}

bool Lockstep::Runner::wanted(const void* port) const {
    const auto& all = lockstep_.runners_;
    return std::any_of(all.begin(), all.end(), [&](const auto& r) { return r->wanted_ == port; });
}

bool Lockstep::Runner::commit(Tick end, const std::vector<const void*>& ports) {
    ventured_ = &ports;
    ++lockstep_.ventures_;
    lockstep_.yield(*this, end);
    --lockstep_.ventures_;
    return std::exchange(ventured_, nullptr) != nullptr;
}

void Lockstep::Runner::recall(Tick time, Tick passed) {
    for (const auto& other : lockstep_.runners_) {
        if (other->dozing_ && wanted_ == kEverything && time < other->position_) {
            other->position_ = time;
            horizon_ = 0;
            on_recall();
        }
        const auto* ports = other->ventured_;
        if (ports != nullptr && time <= other->position_ &&
            (wanted_ == kEverything || std::count(ports->begin(), ports->end(), wanted_) != 0)) {
            other->ventured_ = nullptr;
            other->position_ = 0;
            lockstep_.yield(*this, passed);
            on_recall();
        }
    }
}

Lockstep::Lockstep(const sc_core::sc_module_name& name) : sc_module(name) { SC_THREAD(start); }

void Lockstep::start() {
    sc_core::wait(sc_core::SC_ZERO_TIME); // a first, empty sc_start() leaves room to load images
    settle();
    std::move(runners_.front()->fiber_).resume();
}

bool Lockstep::idle() const {
    const bool asleep = std::all_of(runners_.begin(), runners_.end(),
                                    [](const auto& r) { return r->position_ >= kNever; });
    return asleep && !sc_core::sc_pending_activity();
}

Lockstep::Runner* Lockstep::earliest_other(const Runner& runner) {
    Runner* earliest = nullptr;
    for (const auto& other : runners_) {
        if (other.get() != &runner &&
            (earliest == nullptr || other->position_ < earliest->position_)) {
            earliest = other.get();
        }
    }
    return earliest;
}

[[gnu::always_inline]] inline void Lockstep::switch_to(Runner& from, Runner& to) {
    previous_ = &from;
    context::fiber suspended = std::move(to.fiber_).resume();
    previous_->fiber_ = std::move(suspended);
}

void Lockstep::yield(Runner& runner, Tick time) {
    runner.position_ = time;
    for (;;) {
        Runner* other = earliest_other(runner);
        const Tick others = other != nullptr ? other->position_ : kNever;
        // Of two runners at one position the earlier added goes first, whoever is running.
        if (others < runner.position_ ||
            (others == runner.position_ && others < kNever && other->id_ < runner.id_)) {
            switch_to(runner, *other);
        } else if (runner.position_ >= kNever) {
            sc_core::wait(woken_);
            settle();
        } else if (runner.position_ >= next_event_) {
            advance_kernel(next_event_);
        } else {
            runner.horizon_ = std::min(others, next_event_);
            return;
        }
    }
}

void Lockstep::advance_kernel(Tick time) {
    if (time > kernel_time()) {
        sc_core::wait(to_sc_time(time - kernel_time()));
    }
    settle();
}

void Lockstep::settle() {
    while (sc_core::sc_pending_activity_at_current_time()) {
        sc_core::wait(sc_core::SC_ZERO_TIME);
    }
    ++turns_;
    const Tick now = kernel_time();
    next_event_ = now + std::min<Tick>(sc_core::sc_time_to_pending_activity().value(),
                                       kQuantum - now % kQuantum);
    if (limit_ > now) {
        next_event_ = std::min(next_event_, limit_);
    }
}

void Lockstep::pause() {
    sc_core::sc_pause();
    sc_core::wait(sc_core::SC_ZERO_TIME);
    settle();
}

} // namespace twoworlds
