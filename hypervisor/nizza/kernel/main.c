/* The boot, and what happens between each trap and the return to a thread or a guest. */
#include "caches.h"
#include "kernel.h"
#include "mmu.h"
#include "monitor.h"

#define PREFETCH_ABORT_VECTOR 0x0CU

/* From monitor.S: a mode's link register in the low word, and its SPSR in the high one. */
uint64_t saved_by_svc(void);
uint64_t saved_by_abort(void);
uint64_t saved_by_undefined(void);

static struct thread* running;
static const struct nizza_context* resumed;

static _Noreturn void halt(void) {
    GICC->control = 0;
    for (;;) {
        wait_for_interrupt();
    }
}

static uint64_t resume_thread(struct thread* thread) {
    write_tpidrurw(thread->tpidrurw);
    /* The VFP and ThumbEE's registers are a guest's. The cycle counter is everyone's. */
    write_cpacr(0);
    write_teecr(1);
    write_pmuserenr(1);
    resumed = &thread->context;
    return (uint32_t)resumed;
}

static uint64_t dispatch(void) {
    for (;;) {
        running = schedule();
        if (!running) {
            wait_for_interrupt();
        } else if (!running->task->vm || make_resident(running->task->vm)) {
            /* A VMM reaches its guest's memory, so it too runs only while that is resident. */
            enter_space(running->task);
            if (running->state == READY) {
                return resume_thread(running);
            }
            resumed = enter_vm(running);
            if (resumed) {
                return (uint64_t)SCR_NON_SECURE << 32 | (uint32_t)resumed;
            }
        }
        take_interrupt();
    }
}

static void unwind(struct thread* thread, uint64_t saved, uint32_t distance) {
    thread->context.pc = (uint32_t)saved - distance;
    thread->context.cpsr = (uint32_t)(saved >> 32);
}

static void fault(const struct thread* thread, enum fault fault, uint32_t address) {
    record_fault(thread->task->record, fault, thread->context.pc, address);
    end_task(thread->task);
}

/* A thread has reached the Secure vectors. An FIQ or an imprecise abort may have come before their
 * SMC. The FIQ stays pending. */
static void on_exception(struct thread* thread, uint32_t vector) {
    const uint32_t mode = thread->context.cpsr & CPSR_MODE;
    if (mode == MODE_SUPERVISOR) {
        unwind(thread, saved_by_svc(), 0);
        system_call(thread);
    } else if (mode == MODE_UNDEFINED) {
        const uint64_t saved = saved_by_undefined();
        unwind(thread, saved, saved >> 32 & CPSR_THUMB ? 2 : 4);
        fault(thread, UNDEFINED_INSTRUCTION, thread->context.pc);
    } else if (vector == read_vbar() + PREFETCH_ABORT_VECTOR) {
        unwind(thread, saved_by_abort(), 4);
        fault(thread, PREFETCH_ABORT, thread->context.pc);
    } else {
        unwind(thread, saved_by_abort(), 8);
        fault(thread, DATA_ABORT, read_dfar());
    }
}

/* An imprecise abort is ignored. It is from a guest's dirty line that the thread has pushed out. */
static void on_thread_trap(struct thread* thread, uint32_t trap) {
    thread->tpidrurw = read_tpidrurw();
    if ((thread->context.cpsr & CPSR_MODE) != MODE_USER) {
        on_exception(thread, thread->context.pc - (trap == TRAP_CALL ? 4 : 0));
    } else if (trap == TRAP_FIQ) {
        take_interrupt();
    } else if (trap == TRAP_PREFETCH_ABORT) {
        fault(thread, PREFETCH_ABORT, thread->context.pc);
    } else if (!(read_dfsr() & DFSR_IMPRECISE)) {
        fault(thread, DATA_ABORT, read_dfar());
    }
}

uint64_t on_trap(uint32_t trap, const struct nizza_context* saved) {
    if (saved != resumed) {
        halt(); /* the kernel itself has faulted */
    }
    if (running->state == IN_VM) {
        exit_vm(running, trap);
    } else {
        on_thread_trap(running, trap);
    }
    return dispatch();
}

uint64_t on_boot(void) {
    instruction_cache_start();
    caches_start();
    normal_world_start();
    spaces_start();
    start_cycle_counter();
    interrupts_start();
    for (uint32_t n = 0; n < config.task_count; n++) {
        start_thread(&threads[n], &config.tasks[n], config.tasks[n].base, config.tasks[n].priority);
    }
    return dispatch();
}
