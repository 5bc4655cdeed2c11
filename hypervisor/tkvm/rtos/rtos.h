/* What the RTOS offers to a TEE that is linked into its image.
 *
 * The kernel sees every address as itself: devices and flash as Secure device memory, the Normal
 * world's DRAM as Non-secure write-back memory, and its own memory. Every task, handler and
 * application may use the floating-point and SIMD registers. */
#pragma once

#include "a53.h"
#include "frame.h"
#include "translation.h"

/* A TEE defines these three. The first runs before `main`, and may create tasks. The Normal world
 * starts only when the idle task first runs. */
void tee_start(void);
/* From the tick's handler, before it chooses the next task. */
void tee_tick(void);
/* Answers any of tkvm_calls.h but TKVM_YIELD. It is an interrupt handler, so the tick waits for it,
 * and it may use FreeRTOS's calls that end in FromISR. The caller gets the result once the RTOS is
 * idle or pre-empted. */
int64_t tee_call(const struct call* call);

/* An address space for Secure EL0: the kernel's, out of its reach, and these addresses. */
#define USER_BASE 0x100000000UL
#define USER_END 0x200000000UL

#define USER_CODE (MAP_MEMORY | MAP_READ_ONLY)
#define USER_CONSTANTS (MAP_MEMORY | MAP_READ_ONLY | MAP_NO_EXECUTE)
#define USER_DATA (MAP_MEMORY | MAP_NO_EXECUTE)

struct space;

/* Only one task may use these four, though a handler may unmap what that task has mapped. They fail
 * when the translation tables run out. */
struct space* space_create(void);
void space_destroy(struct space* space);
/* Whole pages that are not mapped yet. `how` is one of the above, perhaps with MAP_NON_SECURE. */
bool space_map(struct space* space, uintptr_t address, uintptr_t physical, size_t size,
               uint64_t how);
void space_unmap(struct space* space, uintptr_t address, size_t size);

/* From a task: runs EL0 with these registers until its next SVC or fault, and updates them. It sets
 * `ttbr0`, and all of `pstate` but the flags. Other tasks pre-empt EL0 as they would this one. */
void space_run(const struct space* space, struct frame* registers);

/* Prints why, and stops the core for good. */
_Noreturn void rtos_halt(const char* why);
