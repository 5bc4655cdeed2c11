#pragma once

#include "base/kernel.h"
#include "debug/observer.h"
#include "library/make_board.h"

namespace twoworlds {

// A board with a kernel of its own. Everything is done under that kernel's scope.
class Platform {
  public:
    Platform(const Parameters::Values& values, bool timed) {
        const Kernel::Scope scope(kernel_);
        board_ = make_board(Parameters(values), timed, host_);
        sc_core::sc_start(sc_core::SC_ZERO_TIME); // binds the sockets, so that images can be loaded
    }
    Platform(const Platform&) = delete;
    Platform& operator=(const Platform&) = delete;
    ~Platform() {
        const Kernel::Scope scope(kernel_);
        board_.reset();
    }

    template <typename Action> auto with_board(Action action) {
        const Kernel::Scope scope(kernel_);
        return action(*board_, host_);
    }

    // They exist from the first time that they are asked for.
    std::deque<Observer>& observers() {
        for (Processor* core :
             observers_.empty() ? board_->processors() : std::vector<Processor*>{}) {
            observers_.emplace_back(observers_.size(), *core, host_);
        }
        return observers_;
    }

  private:
    Kernel kernel_;
    Host host_;
    std::deque<Observer> observers_;
    std::unique_ptr<Board> board_;
};

} // namespace twoworlds
