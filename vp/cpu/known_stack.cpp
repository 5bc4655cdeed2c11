// Before a longjmp or a throw, AddressSanitizer clears its marks from the stack that it believes to
// be the present one. Boost.Context tells it of no switch, and SystemC tells it wrongly of those to
// the thread's own stack. So we find the right stack just then, and a switch costs nothing.
#include "cpu/known_stack.h"

#ifdef __SANITIZE_ADDRESS__

#include <map>
#include <pthread.h>
#include <sanitizer/asan_interface.h>

namespace twoworlds {

namespace {

struct StackSpan {
    void* bottom = nullptr;
    size_t size = 0;

    bool holds(const void* frame) const {
        return frame >= bottom && frame < static_cast<char*>(bottom) + size;
    }
};

std::map<void*, size_t> fiber_stacks; // guarded by the kernels' lock

const StackSpan& thread_stack() {
    thread_local const StackSpan own = [] {
        StackSpan found;
        pthread_attr_t attributes;
        pthread_getattr_np(pthread_self(), &attributes);
        pthread_attr_getstack(&attributes, &found.bottom, &found.size);
        pthread_attr_destroy(&attributes);
        return found;
    }();
    return own;
}

// An SC_THREAD's stack is none of these, and SystemC has told the truth about it.
StackSpan stack_of(void* frame) {
    if (thread_stack().holds(frame)) {
        return thread_stack();
    }
    for (const auto& [bottom, size] : fiber_stacks) {
        if (const StackSpan stack{bottom, size}; stack.holds(frame)) {
            return stack;
        }
    }
    return {};
}

} // namespace

KnownStack::KnownStack(void* top, size_t size) : bottom_(static_cast<char*>(top) - size) {
    thread_stack(); // reads a file, which must not happen while a guest runs
    __asan_unpoison_memory_region(bottom_, size); // which a dropped SC_THREAD may have left marked
    fiber_stacks[bottom_] = size;
}

KnownStack::~KnownStack() {
    __asan_unpoison_memory_region(bottom_, fiber_stacks.at(bottom_));
    fiber_stacks.erase(bottom_);
}

extern "C" void __real___asan_handle_no_return();

extern "C" void __wrap___asan_handle_no_return() {
    if (const StackSpan stack = stack_of(__builtin_frame_address(0)); stack.size != 0) {
        __sanitizer_start_switch_fiber(nullptr, stack.bottom, stack.size);
        __sanitizer_finish_switch_fiber(nullptr, nullptr, nullptr);
    }
    __real___asan_handle_no_return();
}

} // namespace twoworlds

#endif
