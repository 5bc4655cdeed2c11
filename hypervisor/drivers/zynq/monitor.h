/* What monitor.S and a kernel agree on. A context is r0 to r14 of User mode, the PC and the CPSR.
 * The kernel's on_boot() and on_trap(trap, context) return the context to resume in their low
 * word, and in their high word whether it is Non-secure. */
#pragma once

#define TRAP_CALL 0
#define TRAP_PREFETCH_ABORT 1
#define TRAP_DATA_ABORT 2
#define TRAP_FIQ 3
