/* What the kernel's files share.
 *
 * The kernel runs in Monitor mode with interrupts masked, and keeps nothing on its stack between
 * two entries. Every path through it is short but one, the change of VM, which is cut into steps.
 */
#pragma once

#include <stddef.h>

#include "config.h"
#include "gic.h"
#include "nizza_calls.h"

#define INTERRUPT_WORDS (GIC_IDS / 32U)
#define DFSR_IMPRECISE BIT(10)

enum thread_state {
    UNUSED,
    RECEIVING,
    /* A thread in one of these has a place in the scheduler's queue. */
    READY,
    IN_VM, /* the normal world runs in its time */
    SENDING,
    CALLING,
    AWAITING_REPLY,
};

struct thread {
    struct nizza_context context;
    enum thread_state state;
    const struct task* task;
    struct thread* next;    /* in the queue */
    struct thread* partner; /* for which it waits */
    uint32_t priority, slice_left;
    uint32_t tpidrurw;
    struct nizza_vm_state* vm_state;
    /* Messages from the kernel that it has not taken yet. */
    uint32_t interrupts[INTERRUPT_WORDS], notices;
    bool alarm_rang;
    bool alarm_set;
    uint32_t alarm;
};

extern struct thread threads[NIZZA_MAX_THREADS];

static inline uint32_t id_of(const struct thread* thread) { return (uint32_t)(thread - threads); }
static inline uint32_t number_of(const struct task* task) {
    return (uint32_t)(task - config.tasks);
}
static inline uint32_t* words_of(struct thread* thread) { return &thread->context.r[2]; }

/* scheduler.c */
extern struct thread* queue;
void set_state(struct thread* thread, enum thread_state state);
struct thread* schedule(void);
void set_alarm(struct thread* thread, bool set, uint32_t time);
void on_timer(void);

/* messages.c */
void wake(struct thread* thread, int32_t result);
void offer_events(struct thread* thread);
bool take_message(struct thread* thread);
void send(struct thread* sender, struct thread* receiver, enum thread_state as);
void reply(struct thread* sender, struct thread* receiver);

/* threads.c */
enum fault { UNDEFINED_INSTRUCTION = 1, PREFETCH_ABORT, DATA_ABORT, IMPRECISE_ABORT };
void start_thread(struct thread* thread, const struct task* task, uint32_t pc, uint32_t priority);
void end_thread(struct thread* thread);
void record_fault(uint32_t record, enum fault fault, uint32_t pc, uint32_t address);
void end_task(const struct task* task);

/* calls.c */
void system_call(struct thread* caller);

/* interrupts.c */
void interrupts_start(void);
void take_interrupt(void);
bool complete_interrupt(struct thread* thread, uint32_t id);

/* spaces.c */
void spaces_start(void);
void enter_space(const struct task* task); /* or the kernel's own, for NULL */
#define NON_SECURE_MPCORE_BASE 0xF9000000U
#define AS_NON_SECURE(registers)                                                                   \
    ((__typeof__(registers))((uintptr_t)(registers) - MPCORE_BASE + NON_SECURE_MPCORE_BASE))

/* normal_world.c */
void normal_world_start(void);
bool make_resident(const struct vm_config* vm);
void set_virtual_irq(bool asserted);

/* vm.c */
void call_vm(struct thread* caller);
struct nizza_context* enter_vm(struct thread* thread);
void exit_vm(struct thread* thread, uint32_t trap);
