#pragma once

#include "base/clock.h"

namespace twoworlds {

// Calls `action` from a process of its own. Of two times that are set, the earlier stands.
class Alarm {
  public:
    explicit Alarm(const std::function<void()>& action) {
        sc_core::sc_spawn_options options;
        options.spawn_method();
        options.dont_initialize();
        options.set_sensitivity(&event_);
        sc_core::sc_spawn(action, nullptr, &options);
    }

    void set(Tick time) {
        if (time < kNever) {
            event_.notify(to_sc_time(std::max(time, kernel_time()) - kernel_time()));
        }
    }

    void cancel() { event_.cancel(); }

  private:
    sc_core::sc_event event_;
};

} // namespace twoworlds
