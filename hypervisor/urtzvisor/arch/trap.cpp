// Finds out why the kernel was entered, and tells the policy.
#include "arch/trap.h"

#include <stddef.h>

#include "core/hypercall.h"
#include "core/machine.h"
#include "core/partitions.h"
#include "monitor.h"
#include "platform/dispatcher.h"
#include "platform/measure.h"
#include "world.h"

namespace urtz {

// A pair of registers, in the form in which a function returns it.
using Pair = uint64_t;

extern "C" {
Pair on_boot();
Pair on_trap(uint32_t trap, const Context* saved);
Pair saved_by_svc();
Pair saved_by_abort();
Pair saved_by_undefined();
void signal_return();
}

static_assert(offsetof(Context, pc) == 60 && offsetof(Context, cpsr) == 64);
static_assert(FINISH_CAPABILITY == URTZ_EVENT_GATE && FINISH_OPERATION == URTZ_FINISH);

namespace {

using partitions::Fault;

constexpr uint32_t prefetch_abort_vector = 0x0C;
constexpr uint32_t imprecise_status = BIT(10);

Pair resume(const Partition& partition) {
    return Pair{partition.config->is_guest ? 1U : 0U} << 32U |
           reinterpret_cast<uintptr_t>(&partition.context);
}

void unwind(Context& context, Pair saved, uint32_t distance) {
    context.pc = static_cast<uint32_t>(saved) - distance;
    context.cpsr = static_cast<uint32_t>(saved >> 32U);
}

// A task has reached the Secure vectors. The Zynq's FIQ cannot be masked there, so one may have
// come before their SMC. It stays pending, and is taken when the kernel is left. An imprecise abort
// can come there too.
void on_task_exception(Partition& task, uint32_t vector) {
    Context& context = task.context;
    const uint32_t mode = context.cpsr & CPSR_MODE;
    if (mode == MODE_SUPERVISOR) {
        unwind(context, saved_by_svc(), 0);
        hypercall(task);
    } else if (mode == MODE_UNDEFINED) {
        const Pair saved = saved_by_undefined();
        unwind(context, saved, (saved >> 32U & CPSR_THUMB) != 0U ? 2U : 4U);
        partitions::fault(task, Fault::undefined_instruction, context.pc);
    } else if (vector == read_vbar() + prefetch_abort_vector) {
        unwind(context, saved_by_abort(), 4);
        partitions::fault(task, Fault::prefetch_abort, context.pc);
    } else {
        unwind(context, saved_by_abort(), 8);
        partitions::fault(task, Fault::data_abort, read_dfar());
    }
}

void handle(Partition& partition, uint32_t trap) {
    const Context& context = partition.context;
    const bool imprecise = trap == TRAP_DATA_ABORT && (read_dfsr() & imprecise_status) != 0U;
    // A refused store is reported late. It must not be blamed on whoever runs next. Nothing refuses
    // a task's, so what a task gets is from a guest's dirty line that it has pushed out.
    const bool store_refused = (take_pending_abort() || imprecise) && partition.config->is_guest;
    if (trap == TRAP_DATA_ABORT && !imprecise) {
        partitions::fault(partition, Fault::data_abort, read_dfar());
    } else if (trap == TRAP_PREFETCH_ABORT) {
        partitions::fault(partition, Fault::prefetch_abort, context.pc);
    } else if (store_refused) {
        partitions::fault(partition, Fault::imprecise_abort, 0);
    } else if (!partition.config->is_guest && (context.cpsr & CPSR_MODE) != MODE_USER) {
        on_task_exception(partition, trap == TRAP_CALL ? context.pc - 4U : context.pc);
    } else if (trap == TRAP_CALL) {
        hypercall(partition);
    } else {
        dispatcher::take_interrupt();
    }
}

} // namespace

Pair on_boot() {
    dispatcher::boot();
    return resume(dispatcher::next());
}

Pair on_trap(uint32_t trap, const Context* saved) {
    measure::begin();
    Partition* const running = dispatcher::running();
    if (running == nullptr || saved != &running->context) {
        dispatcher::halt(); // the kernel itself has faulted
    }
    handle(*running, trap);
    return resume(dispatcher::next());
}

uint32_t machine::signal_return_address() { return reinterpret_cast<uintptr_t>(&signal_return); }

} // namespace urtz
