/* With `measure`: the cycles of each phase of the last requests to each device, and the last
 * values of NIZZA_TIMER_LATENESS. The bookkeeping itself falls between the phases. */
#include "vmm.h"

#define KEPT_REQUESTS 256U
#define KEPT_LATENESSES 1024U

struct phases {
    uint32_t exit, to_vmm, handling, from_vmm, entry;
};

struct phases request_samples[DEVICE_COUNT][KEPT_REQUESTS];
uint32_t request_counts[DEVICE_COUNT];
uint32_t lateness_samples[KEPT_LATENESSES], lateness_count;

/* The request whose entry is still to be timed. */
static struct phases last;
static uint32_t last_device = DEVICE_COUNT;
static uint32_t began, handled;

/* If an event comes between a request and its entry, that request gives no sample. */
void measure_arrival(uint32_t now, bool is_request) {
    if (last_device < DEVICE_COUNT && vm_state.loaded) {
        last.from_vmm = vm_state.loading - handled;
        last.entry = vm_state.loaded - vm_state.loading;
        request_samples[last_device][request_counts[last_device]++ % KEPT_REQUESTS] = last;
    }
    const uint32_t* const r = vm_state.context.r;
    last_device = is_request && r[0] != NIZZA_IDLE ? r[1] >> NIZZA_DEVICE_SHIFT : DEVICE_COUNT;
    last.exit = vm_state.saved - vm_state.trapped;
    last.to_vmm = now - vm_state.saved;
    vm_state.loaded = 0;
    began = cycles();
}

void measure_handled(uint32_t now) {
    last.handling = now - began;
    handled = now;
}

void measure_lateness(uint32_t ticks) {
    lateness_samples[lateness_count++ % KEPT_LATENESSES] = ticks;
}
