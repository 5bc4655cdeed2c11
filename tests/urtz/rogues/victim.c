/* Keeps secrets in its memory, in a slice and in registers, checks them, and times its turns.
 * At the start of each turn it serves its port, for a fixed time whether or not anyone calls. */
#include "guest.h"
#include "secret.h"

#define WORDS 64U

#if IS_TASK
#define PORT CAP_TO_VICTIM_TASK
#define TIMER ((struct ttc*)TTC0_BASE)
#define CYCLES_PER_COUNT (6U * 32U)
#else
#define PORT CAP_TO_VICTIM_GUEST
#define CYCLES_PER_COUNT 2U
#endif
#define MICROSECONDS(n) ((n) * (CORE_HZ / 1000000U))

volatile uint32_t secrets[WORDS];
volatile uint32_t laps, longest_gap, damage, served, ticks, false_ticks;
static uint32_t turn_began, now; /* in cycles. Any partition can upset the cycle counter */

static void look_at_clock(void) {
    static uint32_t last;
#if IS_TASK
    const uint32_t count = TIMER->value[0];
    const uint32_t gap = (uint16_t)(count - last) * CYCLES_PER_COUNT;
#else
    const uint32_t count = GLOBAL_TIMER->counter[0];
    const uint32_t gap = (count - last) * CYCLES_PER_COUNT;
#endif
    last = count;
    now += gap;
    turn_began = gap > MICROSECONDS(100) ? now : turn_began;
    longest_gap = gap > longest_gap ? gap : longest_gap;
}

static void serve(void) {
    static char message[URTZ_MAX_MESSAGE_BYTES];
    struct urtz_envelope envelope;
    const int32_t length = urtz_receive(PORT, message, sizeof message, &envelope);
    if (length < 0) {
        return;
    }
    served++;
    if (envelope.kind == URTZ_GRANT_MESSAGE) {
        urtz_drop(envelope.capability);
    } else if (envelope.capability != URTZ_NONE) {
        urtz_send(envelope.capability, message, length);
    }
}

/* A rogue that is blocked tests nothing. */
static void wake_the_rogues(void) {
    urtz_send(CAP_TO_ROGUE_TASK, NULL, 0);
    urtz_send(CAP_TO_ROGUE_GUEST, NULL, 0);
}

/* Each lap changes them, so a write-back that is lost shows. */
static void renew(volatile uint32_t* words, uint32_t count, uint32_t old, uint32_t next) {
    for (uint32_t n = 0; n < count; n++) {
        damage += words[n] != old;
        words[n] = next;
    }
}

static void renew_registers(uint32_t old, uint32_t next) {
    damage += read_tpidrurw() != old;
    write_tpidrurw(next);
#if !IS_TASK
    uint32_t held;
    __asm__ volatile("vmov %0, s31\n vmov s31, %1" : "=&r"(held) : "r"(next));
    damage += held != old;
#endif
}

#if !IS_TASK
static void on_tick(void) {
    const uint32_t due = tick_acknowledge();
    ticks += due;
    false_ticks += !due;
}
#endif

int main(void) {
#if IS_TASK
    TIMER->clock[0] = 4U << 1 | TTC_PRESCALE;
    TIMER->control[0] = TTC_NO_WAVE;
#else
    GLOBAL_TIMER->control = TIMER_RUN;
    tick_start(IRQ_DEFAULT_PRIORITY, on_tick);
    irq_unmask();
#endif
    volatile uint32_t* const slice = urtz_map(urtz_create_slice());
    for (uint32_t old = 0;; laps++) {
        const uint32_t next = SECRET | (old + 1U) % 256U;
        renew(secrets, WORDS, old, next);
        renew(slice, 1, old, next);
        renew_registers(old, next);
        old = next;
        look_at_clock();
        if (now == turn_began) {
            wake_the_rogues();
        }
        for (; now - turn_began < MICROSECONDS(60); look_at_clock()) {
            serve();
        }
    }
}
