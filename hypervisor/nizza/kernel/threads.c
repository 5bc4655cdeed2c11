/* The beginning and the end of threads. */
#include "kernel.h"

struct thread threads[NIZZA_MAX_THREADS];

void start_thread(struct thread* thread, const struct task* task, uint32_t pc, uint32_t priority) {
    *thread = (struct thread){
        .context = {.pc = pc & ~1U, .cpsr = MODE_USER | CPSR_NO_IRQ | (pc & 1U ? CPSR_THUMB : 0)},
        .task = task,
        .priority = priority,
    };
    set_state(thread, READY);
}

void end_thread(struct thread* thread) {
    set_state(thread, UNUSED);
    set_alarm(thread, false, 0);
    for (struct thread* other = queue; other; other = other->next) {
        if (other->state > IN_VM && other->partner == thread) {
            wake(other, NIZZA_GONE);
        }
    }
}

void end_task(const struct task* task) {
    for (uint32_t id = 0; id < config.thread_count; id++) {
        if (threads[id].task == task) {
            end_thread(&threads[id]);
        }
    }
}

void record_fault(uint32_t record, enum fault fault, uint32_t pc, uint32_t address) {
    struct fault_record* const last = &partition_faults[record];
    *last = (struct fault_record){last->count + 1, fault, pc, address};
}
