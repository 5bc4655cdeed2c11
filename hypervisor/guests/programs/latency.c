/* Interrupt latency. Timer1 reloads as it interrupts, so the handler's first act, reading it, tells
 * how late that is. Random periods spread the interrupts over all that the system does. */
#include "FreeRTOS.h"
#include "guest.h"
#include "task.h"

#ifndef SAMPLES
#define SAMPLES 1000
#endif
#ifndef SEED
#define SEED 1
#endif

#define TIMER ((struct timer*)TIMER1_BASE)
#define SHORTEST_PERIOD 16384 /* cycles: enough for any handler, even from flash */
#define SLOTS 1024

/* A hash table, since latencies from flash spread over thousands of cycles. */
static struct {
    uint16_t cycles, count;
} histogram[SLOTS];
static volatile uint32_t samples;

static uint32_t next_period(void) {
    static uint32_t state = SEED;
    state = state * 1664525 + 1013904223;
    return SHORTEST_PERIOD + (state >> 19);
}

__attribute__((noinline)) static void record(uint32_t value) {
    const uint16_t cycles = (uint16_t)(TIMER->reload + 1 - value);
    unsigned slot = cycles % SLOTS;
    for (unsigned tried = 0; histogram[slot].count && histogram[slot].cycles != cycles; tried++) {
        configASSERT(tried < SLOTS);
        slot = (slot + 1) % SLOTS;
    }
    histogram[slot].cycles = cycles;
    histogram[slot].count++;
    TIMER->intstatus = 1;
    TIMER->reload = next_period();
    if (++samples == SAMPLES) {
        TIMER->ctrl = 0;
    }
}

IRQ_HANDLER(TIMER1_IRQ) { record(TIMER->value); }

static void measure(void* unused) {
    (void)unused;
    vTaskDelay(10); /* until the other VM has started too */
#ifdef BUSY /* this VM is the one running whenever the interrupt comes, and nothing else is due */
    SYSTICK->csr = 0;
#endif
    enable_irq(TIMER1_IRQ, 0x10); /* above what the kernel masks */
    TIMER->reload = next_period();
    TIMER->ctrl = TIMER_ENABLE | TIMER_INTERRUPT;
    while (samples < SAMPLES) {
#ifndef BUSY
        vTaskDelay(100);
#endif
    }
    for (unsigned slot = 0; slot < SLOTS; slot++) {
        if (histogram[slot].count) {
            print("latency ");
            print_number(histogram[slot].cycles);
            report("", histogram[slot].count);
        }
    }
    report("samples", samples);
    vTaskSuspend(NULL);
}

int main(void) {
    xTaskCreate(measure, "measure", configMINIMAL_STACK_SIZE, NULL, 1, NULL);
    vTaskStartScheduler();
    return 0;
}
