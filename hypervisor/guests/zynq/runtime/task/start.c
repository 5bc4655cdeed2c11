#include "runtime.h"

int32_t handle_events(void (*handler)(const struct urtz_event*)) {
    static struct urtz_event event;
    return urtz_invoke(URTZ_EVENT_GATE, URTZ_CONFIGURE, (uint32_t)&event, (uint32_t)handler);
}

void start(void) {
    memset(bss_start, 0, (uintptr_t)bss_end - (uintptr_t)bss_start);
    start_cycle_counter();
    console_start();
    main();
    urtz_exit();
    __builtin_trap();
}
