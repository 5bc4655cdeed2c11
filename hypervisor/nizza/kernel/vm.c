/* The VM object: entries into the normal world, and exits from it. A VMM is not trusted, so its
 * VM state can say nothing that would leave the processor Secure. */
#include "kernel.h"
#include "monitor.h"
#include "private_clock.h"
#include "system.h"

#define CPSR_NO_FIQ BIT(6)
#define CPSR_NO_ABORT BIT(8)
#define GUEST_MODES                                                                                \
    (BIT(MODE_USER) | BIT(MODE_FIQ) | BIT(MODE_IRQ) | BIT(MODE_SUPERVISOR) | BIT(MODE_ABORT) |     \
     BIT(MODE_UNDEFINED) | BIT(MODE_SYSTEM))

static struct nizza_context guest;
/* A bit for each VMM whose guest left for another reason while an imprecise abort was on its way.
 */
static uint32_t aborts_owed;

static void answer(struct thread* thread, enum nizza_exit exit, uint32_t status, uint32_t address) {
    uint32_t* const words = words_of(thread);
    words[0] = exit;
    words[1] = status;
    words[2] = address;
    wake(thread, NIZZA_VM);
}

void call_vm(struct thread* caller) {
    const struct task* const task = caller->task;
    const uint32_t state = words_of(caller)[0];
    if (!task->vm) {
        wake(caller, NIZZA_FORBIDDEN);
    } else if (state % _Alignof(struct nizza_vm_state) ||
               state - task->base > task->size - sizeof(struct nizza_vm_state)) {
        wake(caller, NIZZA_BAD_ARGUMENT);
    } else if (!take_message(caller)) {
        caller->vm_state = (struct nizza_vm_state*)state;
        set_state(caller, IN_VM);
    }
}

/* Returns NULL if the thread has its answer instead. */
struct nizza_context* enter_vm(struct thread* thread) {
    struct nizza_vm_state* const state = thread->vm_state;
    const bool timed = MEASURE && !state->loaded;
    if (timed) {
        state->loading = cycles();
    }
    const uint32_t owed = aborts_owed & BIT(number_of(thread->task));
    if (owed) {
        aborts_owed &= ~owed;
        record_fault(thread->task->vm->record, IMPRECISE_ABORT, state->context.pc, 0);
        answer(thread, NIZZA_EXIT_IMPRECISE_ABORT, 0, 0);
        return NULL;
    }
    guest = state->context;
    if (!(GUEST_MODES & BIT(guest.cpsr & CPSR_MODE))) {
        wake(thread, NIZZA_BAD_ARGUMENT);
        return NULL;
    }
    guest.cpsr &= ~(CPSR_NO_FIQ | CPSR_NO_ABORT);
    restore_vfp_registers(&state->vfp);
    restore_mode_registers(&state->modes);
    restore_cp15_registers(&state->cp15);
    if (state->irq) {
        set_virtual_irq(true);
    }
    if (timed) {
        state->loaded = cycles();
    }
    return &guest;
}

void exit_vm(struct thread* thread, uint32_t trap) {
    struct nizza_vm_state* const state = thread->vm_state;
    const uint32_t trapped = MEASURE ? cycles() : 0;
    state->exited_at = private_clock_now();
    state->context = guest;
    save_mode_registers(&state->modes);
    save_cp15_registers(&state->cp15);
    save_vfp_registers(&state->vfp);
    set_virtual_irq(false); /* or it would end each WFI of the kernel */

    const uint32_t status = trap == TRAP_PREFETCH_ABORT ? read_ifsr() : read_dfsr();
    const bool imprecise = trap == TRAP_DATA_ABORT && status & DFSR_IMPRECISE;
    if (take_pending_abort() || imprecise) {
        aborts_owed |= BIT(number_of(thread->task));
    }
    if (MEASURE) {
        state->trapped = trapped;
        state->saved = cycles();
    }

    const uint32_t record = thread->task->vm->record;
    if (trap == TRAP_CALL) {
        answer(thread, NIZZA_EXIT_CALL, 0, 0);
    } else if (trap == TRAP_FIQ) {
        state->interrupt_exits++;
        take_interrupt();
    } else if (trap == TRAP_PREFETCH_ABORT) {
        record_fault(record, PREFETCH_ABORT, guest.pc, guest.pc);
        answer(thread, NIZZA_EXIT_PREFETCH_ABORT, status, guest.pc);
    } else if (!imprecise) {
        record_fault(record, DATA_ABORT, guest.pc, read_dfar());
        answer(thread, NIZZA_EXIT_DATA_ABORT, status, read_dfar());
    }
}
