// Orders cores exactly. Each runs on a fiber and may get ahead of the others, but before it touches
// anything shared it calls reach(), which first runs whatever is earlier: other cores and SystemC's
// events. All fibers live in one SC_THREAD, because a wait() for each access would cost four times
// the speed.
//
// Cores that keep to different ports need not take turns at each access. One may *venture* ahead
// without asking, if it can undo what it does, and then wait in commit() with a list of the ports
// that it used. If another wants one of them, or the kernel, at an earlier time, the venture is
// recalled. So the outcome is that of taking turns.
#pragma once

#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <functional>
#include <memory>
#include <vector>

#include "base/bits.h"
#include "base/clock.h"
#include "cpu/known_stack.h"

namespace twoworlds {

class Lockstep : public sc_core::sc_module {
  public:
    static constexpr char kEverything[] = "every port, and the kernel";

    class Runner {
      public:
        Runner(Lockstep& lockstep, std::function<void()> body);
        Runner(const Runner&) = delete;
        Runner& operator=(const Runner&) = delete;
        ~Runner();

        // Returns when nothing earlier is left to happen. A few ticks added to a time, its rank,
        // settle who goes first in the same cycle.
        void reach(Tick time) {
            if (TW_UNLIKELY(time >= horizon_)) {
                lockstep_.yield(*this, time);
            }
        }
        // As reach(), but returns early, with the time, if another runner wants kEverything.
        Tick doze_until(Tick time) {
            if (time < horizon_) {
                return time;
            }
            dozing_ = true;
            lockstep_.yield(*this, time);
            dozing_ = false;
            return position_;
        }
        // As reach(), but returns early, with the time, if wake() is called.
        Tick sleep_until(Tick time);
        void wake();

        // Until here, reach() has nothing to do.
        Tick horizon() const { return horizon_; }
        // The same for a core that no other can disturb, which only keeps loosely in step.
        Tick loose_horizon(Tick now) const;
        // The horizon, rounded up to a multiple of `step` but not past a kernel event.
        Tick coarse_horizon(Tick now, Tick step) const;

        // No other runner does anything shared before this.
        Tick others() const;
        Tick next_event() const { return lockstep_.next_event_; }
        // Until when no runner needs the others in step: the largest margin before the next alarm
        // or kernel event. Zero while one wants kEverything, or forbids ventures.
        Tick calm_until() const {
            Tick calm = lockstep_.next_event_;
            Tick widest = 0;
            for (const auto& runner : lockstep_.runners_) {
                const bool now = runner->wanted_ == kEverything || runner->forbids_ventures;
                calm = std::min(calm, now ? 0 : runner->alarm);
                widest = std::max(widest, runner->margin);
            }
            return std::max(calm, widest) - widest;
        }
        // Changes whenever the kernel has run.
        uint64_t kernel_turns() const { return lockstep_.turns_; }

        // Calls `wait`, which reaches the `time` at which this runner uses a port, or kEverything.
        // A venture that is in the way is first run again, up to where this runner has `passed`.
        template <typename Wait> void want(const void* port, Tick time, Tick passed, Wait wait) {
            wanted_ = port;
            if (TW_UNLIKELY(lockstep_.ventures_ != 0 || port == kEverything)) {
                recall(time, passed);
            }
            wait();
            wanted_ = nullptr;
        }
        // Whether another runner is waiting for it, so that no venture may use it.
        bool wanted(const void* port) const;
        bool others_venture() const { return lockstep_.ventures_ != 0; }
        // Reaches the end of a venture. False if it was recalled, and must be undone at once.
        bool commit(Tick end, const std::vector<const void*>& ports);

        // When a timer of its own, which the kernel does not know, will next interrupt it.
        Tick alarm = kNever;
        Tick margin = 0;
        // For one who may halt anywhere, and must find the others no further on.
        bool forbids_ventures = false;
        // Called when another runner has gone back, and horizon() with it.
        std::function<void()> on_recall = [] {};

        // Calls into SystemC's world at `time`, and lets the consequences settle.
        template <typename Action> void in_kernel(Tick time, const Action& action) {
            want(kEverything, time, time, [&] { reach(time); });
            lockstep_.advance_kernel(time);
            action();
            lockstep_.settle();
            horizon_ = 0;
        }

        // Ends the current sc_start() early.
        void pause() {
            lockstep_.pause();
            horizon_ = 0;
        }

        // The same for a debugger, who would like devices to be seen as they are at `time`. The
        // kernel gets as near as it can with nothing happening. Returns the time of its next event,
        // which the debugger may have brought forward.
        Tick halt(Tick time) {
            const Runner* other = lockstep_.earliest_other(*this);
            lockstep_.advance_kernel(std::min(
                {time, other != nullptr ? other->position_ : kNever, lockstep_.next_event_ - 1}));
            pause();
            return lockstep_.next_event_;
        }

      private:
        friend class Lockstep;

        void recall(Tick time, Tick passed);

        Lockstep& lockstep_;
        size_t id_;
        std::function<void()> body_;
        Tick position_ = 0; // it does nothing shared before this
        Tick horizon_ = 0;
        bool asleep_ = false;
        bool dozing_ = false;
        const void* wanted_ = nullptr;
        const std::vector<const void*>* ventured_ = nullptr; // the ports, until it commits
        boost::context::stack_context stack_;
        KnownStack known_stack_{stack_.sp, stack_.size};
        // Never destroyed: that would unwind through generated code. Its stack is simply freed.
        union {
            boost::context::fiber fiber_;
        };
    };

    explicit Lockstep(const sc_core::sc_module_name& name);

    Runner& add(std::function<void()> body) {
        auto runner = std::make_unique<Runner>(*this, std::move(body));
        return *runners_.emplace_back(std::move(runner));
    }

    // The cores stop here rather than run ahead of a kernel that is about to return.
    void set_limit(Tick limit) { limit_ = limit; }

    // Every core sleeps, and nothing is scheduled that could wake one.
    bool idle() const;

  private:
    SC_HAS_PROCESS(Lockstep);

    void start();
    void yield(Runner& runner, Tick time);
    Runner* earliest_other(const Runner& runner);
    void switch_to(Runner& from, Runner& to);
    void advance_kernel(Tick time);
    void settle();
    void pause();

    std::vector<std::unique_ptr<Runner>> runners_;
    Runner* previous_ = nullptr; // who gets the continuation that a switch hands over
    Tick next_event_ = 0;
    Tick limit_ = 0;
    unsigned ventures_ = 0;
    uint64_t turns_ = 0;
    sc_core::sc_event woken_;
};

} // namespace twoworlds
