/* Runs the guest, and hands its requests and the backends' events to the devices. */
#include "nizza_console.h"
#include "vmm.h"

#define SCTLR_AT_RESET 0x08C50078U

struct nizza_vm_state vm_state;
struct vm_counts vm_counts;

static bool idle;

static uint32_t read_vm(uint32_t address, uint32_t* value) {
    switch (address) {
    case NIZZA_VM_VERSION:
        return give(value, NIZZA_VERSION);
    case NIZZA_VM_CALL_EXITS:
        return give(value, vm_counts.call_exits);
    case NIZZA_VM_INTERRUPT_EXITS:
        return give(value, vm_state.interrupt_exits);
    case NIZZA_VM_INJECTED:
        return give(value, vm_counts.injected);
    case NIZZA_VM_INJECTED_TIMER:
        return give(value, vm_counts.injected_timer);
    default:
        return NIZZA_UNKNOWN;
    }
}

static uint32_t write_vm(uint32_t address, uint32_t value) {
    (void)value;
    if (address == NIZZA_VM_STOP) {
        nizza_exit();
    }
    return NIZZA_UNKNOWN;
}

static const struct device vm = {read_vm, write_vm};
static const struct device* const bus[DEVICE_COUNT] = {
    &vm, &interrupt_controller, &timer, &serial, &block, &network, &screen,
};

static void on_request(void) {
    uint32_t* const r = vm_state.context.r;
    const uint32_t call = r[0];
    const uint32_t address = r[1];
    const uint32_t number = address >> NIZZA_DEVICE_SHIFT;
    vm_counts.call_exits++;
    r[1] = 0;
    if (call == NIZZA_IDLE) {
        idle = true;
        r[0] = NIZZA_OK;
    } else if ((call == NIZZA_READ || call == NIZZA_WRITE) && number < DEVICE_COUNT) {
        const struct device* const device = bus[number];
        r[0] = call == NIZZA_READ ? device->read(address, &r[1]) : device->write(address, r[2]);
    } else {
        r[0] = NIZZA_UNKNOWN;
    }
    vm_counts.refused += r[0] != NIZZA_OK;
}

static void on_notices(uint32_t tasks) {
    if (tasks & BIT(CONSOLE_THREAD)) {
        raise_irq(NIZZA_SERIAL_IRQ);
    }
    if (tasks & ~BIT(CONSOLE_THREAD)) {
        on_network_notice();
    }
}

int main(void) {
    vm_state.context = (struct nizza_context){
        .r = {0, ~0U, DEVICE_TREE}, .pc = GUEST_ENTRY, .cpsr = MODE_SUPERVISOR | CPSR_NO_IRQ};
    vm_state.cp15.sctlr = SCTLR_AT_RESET;
    for (;;) {
        struct nizza_message message = {{(uint32_t)&vm_state}};
        const int32_t sender = idle ? nizza_receive(&message) : nizza_call(NIZZA_VM, &message);
        const bool is_request = sender == NIZZA_VM && message.words[0] == NIZZA_EXIT_CALL;
        if (MEASURE) {
            measure_arrival(cycles(), is_request);
        }
        if (is_request) {
            on_request();
        } else if (sender == NIZZA_FROM_INTERRUPT) {
            raise_irq(message.words[0]);
        } else if (sender == NIZZA_FROM_ALARM) {
            on_alarm();
        } else if (sender == NIZZA_FROM_NOTICE) {
            on_notices(message.words[0]);
        } else if (sender != NIZZA_VM || !on_fault(&message)) {
            return 1;
        }
        vm_state.irq = irq_asserted();
        idle = idle && !vm_state.irq;
        if (MEASURE) {
            measure_handled(cycles());
        }
    }
}
