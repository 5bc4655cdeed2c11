// Orders cores exactly. Each runs on a fiber and may get ahead of the others, but before it touches
// anything shared it calls reach(), which first runs whatever is earlier: other cores and SystemC's
// events. All fibers live in one SC_THREAD, because a wait() for each access would cost four times
// the speed.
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
        // As reach(), but returns early, with the time, if wake() is called.
        Tick sleep_until(Tick time);
        void wake();

        // Until here, reach() has nothing to do.
        Tick horizon() const { return horizon_; }
        // The same for a core that no other can disturb, which only keeps loosely in step.
        Tick loose_horizon(Tick now) const;
        // The horizon, rounded up to a multiple of `step` but not past a kernel event.
        Tick coarse_horizon(Tick now, Tick step) const;

        // Calls into SystemC's world at `time`, and lets the consequences settle.
        template <typename Action> void in_kernel(Tick time, const Action& action) {
            reach(time);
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

        Lockstep& lockstep_;
        size_t id_;
        std::function<void()> body_;
        Tick position_ = 0; // it does nothing shared before this
        Tick horizon_ = 0;
        bool asleep_ = false;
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
    sc_core::sc_event woken_;
};

} // namespace twoworlds
