#pragma once

#include <memory>
#include <mutex>
#include <systemc>

namespace twoworlds {

// A SystemC kernel of one's own, so that a process can hold many machines. IEEE 1666 knows only
// one; the reference implementation finds it through two globals, which a Scope borrows.
class Kernel {
  public:
    class Scope {
      public:
        explicit Scope(const Kernel& kernel) : lock_(mutex()), outer_(sc_core::sc_curr_simcontext) {
            select(kernel.context_);
        }
        Scope(const Scope&) = delete;
        Scope& operator=(const Scope&) = delete;
        ~Scope() { select(outer_); }

      private:
        std::lock_guard<std::recursive_mutex> lock_;
        sc_core::sc_simcontext* outer_;
    };

    Kernel() {
        const Scope scope(*this);
        context_ = new sc_core::sc_simcontext;
    }
    Kernel(const Kernel&) = delete;
    Kernel& operator=(const Kernel&) = delete;
    ~Kernel() {
        const Scope scope(*this);
        delete context_;
    }

  private:
    static std::recursive_mutex& mutex() {
        static std::recursive_mutex instance;
        return instance;
    }

    static void select(sc_core::sc_simcontext* context) {
        sc_core::sc_curr_simcontext = context;
        sc_core::sc_default_global_context = context;
    }

    sc_core::sc_simcontext* context_ = nullptr;
};

} // namespace twoworlds
