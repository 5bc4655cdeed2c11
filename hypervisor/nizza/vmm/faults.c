/* An access that the bus has refused halts the VM, or is given to the guest as an abort. */
#include "vmm.h"

#define CPSR_BIG_ENDIAN BIT(9)
#define CPSR_JAZELLE_AND_IT 0x0700FC00U
#define SCTLR_HIGH_VECTORS BIT(13)
#define SCTLR_BIG_ENDIAN_EXCEPTIONS BIT(25)
#define SCTLR_THUMB_EXCEPTIONS BIT(30)
#define HIGH_VECTORS 0xFFFF0000U
#define IMPRECISE_STATUS 0x406U

/* Does what the processor does to take an abort. */
static void inject(uint32_t vector, uint32_t link_offset) {
    struct nizza_context* const context = &vm_state.context;
    const uint32_t sctlr = vm_state.cp15.sctlr;
    vm_state.modes.abort.spsr = context->cpsr;
    vm_state.modes.abort.lr = context->pc + link_offset;
    context->cpsr &= ~(CPSR_MODE | CPSR_THUMB | CPSR_BIG_ENDIAN | CPSR_JAZELLE_AND_IT);
    context->cpsr |= MODE_ABORT | CPSR_NO_IRQ | (sctlr & SCTLR_THUMB_EXCEPTIONS ? CPSR_THUMB : 0) |
                     (sctlr & SCTLR_BIG_ENDIAN_EXCEPTIONS ? CPSR_BIG_ENDIAN : 0);
    context->pc = (sctlr & SCTLR_HIGH_VECTORS ? HIGH_VECTORS : vm_state.cp15.vbar) + vector;
}

bool on_fault(const struct nizza_message* exit) {
    if (!INJECTS_FAULTS) {
        print("\n" GUEST_NAME " is halted: the bus has refused it an access\n");
        return false;
    }
    struct cp15_registers* const cp15 = &vm_state.cp15;
    if (exit->words[0] == NIZZA_EXIT_PREFETCH_ABORT) {
        cp15->ifsr = exit->words[1];
        cp15->ifar = exit->words[2];
        inject(0x0C, 4);
    } else {
        cp15->dfsr = exit->words[0] == NIZZA_EXIT_DATA_ABORT ? exit->words[1] : IMPRECISE_STATUS;
        cp15->dfar = exit->words[2];
        inject(0x10, 8);
    }
    return true;
}
