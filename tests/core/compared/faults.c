// Faults of instructions, of stacking and of vector reads; the MPUs; stack limits; escalation.
#include "cases.h"

NON_SECURE_ASM(ns_undefined, "udf 0")
NON_SECURE_ASM(ns_nothing, "bx lr")
NON_SECURE_ASM(ns_svc, "svc 0; bx lr")
SECURE_ASM(nothing, "bx lr")

#define AT(address, text) DO("ldr r0, =" #address "; " text "; b 1f; .ltorg; 1:")

CASE(undefined, "UsageFault UNDEFINSTR") { DO("udf 0"); }
CASE(undefined_but_skipped, "") { DO("cmp r0, r0; it ne; .inst.n 0xDE00"); }
CASE(arm_state, "UsageFault INVSTATE") { AT(0x10000100, "bx r0"); }
CASE(breakpoint, "HardFault DEBUGEVT") { DO("bkpt 1"); }
CASE(no_fpu_on_cpu0, "0 UsageFault NOCP") {
    CPACR = 0xF00000;
    note(CPACR);
    DO("vmov s0, r0");
}
CASE(no_other_coprocessor, "UsageFault NOCP") { DO("mcr p1, 0, r0, c0, c0"); }
CASE(vlstm_without_an_fpu, "") { DO("vlstm r0; vlldm r0"); }
CASE(no_simd_on_cpu0, "UsageFault UNDEFINSTR") { DO("uadd8 r0, r1, r2"); }
CASE(no_saturating_add_on_cpu0, "UsageFault UNDEFINSTR") { DO("qadd r0, r1, r2"); }
CASE(no_halfword_multiply_on_cpu0, "UsageFault UNDEFINSTR") { DO("smulbb r0, r1, r2"); }
CASE(no_dual_multiply_on_cpu0, "UsageFault UNDEFINSTR") { DO("smlad r0, r1, r2, r3"); }
CASE(no_umaal_on_cpu0, "UsageFault UNDEFINSTR") { DO("umaal r0, r1, r2, r3"); }
CASE(no_packing_on_cpu0, "UsageFault UNDEFINSTR") { DO("pkhbt r0, r1, r2"); }
CASE(no_long_halfword_multiply_on_cpu0, "UsageFault UNDEFINSTR") { DO("smlalbb r0, r1, r2, r3"); }
CASE(no_extend_and_add_on_cpu0, "UsageFault UNDEFINSTR") { DO("uxtab r0, r1, r2"); }

static uint32_t quotient(uint32_t dividend, uint32_t divisor) {
    __asm__ volatile("udiv %0, %0, %1" : "+r"(dividend) : "r"(divisor));
    return dividend;
}

CASE(division_by_zero, "0 UsageFault DIVBYZERO") {
    note(quotient(7, 0));
    CCR |= DIV_0_TRP;
    note(quotient(7, 0));
}

CASE(unaligned_word, "55443322 UsageFault UNALIGNED") {
    REG(SCRATCH) = 0x44332211;
    REG(SCRATCH + 4) = 0x55;
    AT(0x30010001, "ldr r1, [r0]; str r1, [r0, #7]");
    note(REG(SCRATCH + 8));
    CCR |= UNALIGN_TRP;
    SYNC();
    AT(0x30010001, "ldr r1, [r0]");
}

CASE(unaligned_ldm, "UsageFault UNALIGNED") { AT(0x30010002, "ldm r0, {r1, r2}"); }
CASE(unaligned_strd, "UsageFault UNALIGNED") { AT(0x30010002, "strd r2, r3, [r0]"); }
CASE(unaligned_ldrex, "UsageFault UNALIGNED") { AT(0x30010002, "ldrex r1, [r0]"); }
CASE(unaligned_lda, "UsageFault UNALIGNED") { AT(0x30010001, "ldah r1, [r0]"); }
CASE(ldrd_needs_only_a_word_boundary, "") { AT(0x30010004, "ldrd r2, r3, [r0]"); }

CASE(unmapped_load, "BusFault PRECISERR BFAR=70000000") { note(REG(UNMAPPED)); }
CASE(unmapped_store, "BusFault PRECISERR BFAR=70000000") { REG(UNMAPPED) = 1; }
CASE(unmapped_fetch, "BusFault IBUSERR") { AT(0x70000001, "bx r0"); }
CASE(fetch_from_a_device, "MemManage IACCVIOL") { AT(0x50000001, "bx r0"); }

CASE(unprivileged_system_access, "BusFault PRECISERR BFAR=e000ed04") {
    SET(control, NPRIV);
    note(ICSR);
}

CASE(unprivileged_trigger, "exception_24") {
    CCR |= USERSETMPEND;
    ISER = BIT(20);
    SET(control, NPRIV);
    STIR = 20;
    SYNC();
}

// A load that fails half-way must leave its base, so that it can be run again.
static void note_stacked_r0(void) {
    note(REG(GET(psp)));
    finish();
}

#define FAIL_AT_SECOND_WORD(text)                                                                  \
    vectors[MEM_MANAGE] = note_stacked_r0;                                                         \
    mpu_region(true, 0, SCRATCH + 0x1000, 0x1000, 0);                                              \
    mpu_region(true, 1, SCRATCH + 0x1000, 0x1000, 0);                                              \
    SET(control, SPSEL);                                                                           \
    AT(0x30010FFC, text)

CASE(failed_ldm_keeps_its_base, "30010ffc") { FAIL_AT_SECOND_WORD("ldm r0, {r0, r1}"); }
CASE(failed_stm_keeps_its_base, "30010ffc") { FAIL_AT_SECOND_WORD("stm r0!, {r1, r2}"); }
CASE(failed_ldrd_keeps_its_base, "30010ffc") { FAIL_AT_SECOND_WORD("ldrd r0, r1, [r0]"); }

CASE(mpu_read_only, "5 MemManage DACCVIOL MMFAR=3001003c") {
    REG(SCRATCH + 60) = 5;
    mpu_region(true, 0, SCRATCH + 32, 32, READ_ONLY);
    REG(SCRATCH + 28) = REG(SCRATCH + 64) = 1;
    note(REG(SCRATCH + 60));
    REG(SCRATCH + 60) = 6;
}

CASE(mpu_overlap, "MemManage DACCVIOL MMFAR=30010000") {
    mpu_region(true, 0, SCRATCH, 64, ANYONE);
    mpu_region(true, 7, SCRATCH, 32, ANYONE);
    note(REG(SCRATCH));
}

CASE(mpu_and_ldrt, "MemManage DACCVIOL MMFAR=30010000") {
    mpu_region(true, 0, SCRATCH, 32, 0);
    AT(0x30010000, "ldr r1, [r0]; ldrt r1, [r0]");
}

CASE(mpu_execute_never, "1 MemManage IACCVIOL") {
    REG(SCRATCH) = 0x4770; // bx lr
    SYNC();
    AT(0x30010001, "blx r0");
    note(1);
    mpu_region(true, 0, SCRATCH, 32, XN);
    AT(0x30010001, "blx r0");
}

CASE(mpu_is_off_at_negative_priority, "1 MemManage DACCVIOL MMFAR=30010000") {
    mpu_region(true, 0, SCRATCH, 32, READ_ONLY);
    DO("cpsid f");
    REG(SCRATCH) = 1;
    DO("cpsie f");
    note(REG(SCRATCH));
    REG(SCRATCH) = 2;
}

CASE(each_world_has_its_mpu, "1 MemManage_NS DACCVIOL_NS MMFAR_NS=2000f800") {
    mpu_region(false, 0, NS_SCRATCH, 32, READ_ONLY);
    REG(NS_SCRATCH) = 1;
    note(ns_read(NS_SCRATCH));
    ns_write(NS_SCRATCH, 2);
}

CASE(ns_fetch_without_privilege, "MemManage_NS IACCVIOL_NS") {
    mpu_region(false, 0, NS_MAIN_STACK - 256, 256, ANYONE);
    SET(control_ns, NPRIV);
    call_ns(ns_nothing, 0, 0);
    finish();
}

CASE(disabled_fault_escalates, "HardFault FORCED UNDEFINSTR") {
    SHCSR = 0;
    DO("udf 0");
}

CASE(masked_svc_escalates, "HardFault FORCED") { DO("cpsid i; svc 0"); }

CASE(ns_fault_escalates_to_secure, "HardFault FORCED UNDEFINSTR_NS") {
    NS(SHCSR) = 0;
    call_ns(ns_undefined, 0, 0);
}

CASE(ns_fault_escalates_to_ns, "HardFault_NS FORCED UNDEFINSTR_NS") {
    AIRCR = VECTKEY | BFHFNMINS;
    NS(SHCSR) = 0;
    call_ns(ns_undefined, 0, 0);
}

CASE(secure_fault_escalates_to_secure, "HardFault FORCED AUVIOL") {
    AIRCR = VECTKEY | BFHFNMINS;
    SHCSR = 0;
    ns_read(SCRATCH);
}

CASE(secure_hard_fault_preempts_the_ns_one, "HardFault FORCED INVEP UNDEFINSTR_NS") {
    AIRCR = VECTKEY | BFHFNMINS;
    NS(SHCSR) = 0;
    ns_vectors[HARD_FAULT] = (Code)(SCRATCH + 1);
    call_ns(ns_undefined, 0, 0);
}

CASE(bus_fault_goes_to_ns, "BusFault_NS PRECISERR BFAR=70000000") {
    AIRCR = VECTKEY | BFHFNMINS;
    note(REG(UNMAPPED));
}

CASE(nmi_goes_to_ns, "NMI_NS") {
    AIRCR = VECTKEY | BFHFNMINS;
    ICSR = BIT(31);
    SYNC();
}

CASE(svc_stays_in_its_world, "SVCall_NS") { call_ns(ns_svc, 0, 0); }

// Handlers keep a good main stack, and only the process stack is broken.
static void pend_on_stack(uint32_t stack) {
    secure_irq(20, 0x80, nothing);
    SET(psp, stack);
    DO("cpsid i");
    pend(20);
    DO("movs r0, #2; msr control, r0; isb; cpsie i; isb; b .");
}

CASE(stacking_bus_error, "BusFault STKERR") { pend_on_stack(UNMAPPED + 64); }

CASE(stacking_mpu_error, "MemManage MSTKERR") {
    mpu_region(true, 0, SCRATCH, 64, READ_ONLY);
    pend_on_stack(SCRATCH + 64);
}

CASE(stacking_passes_the_limit, "UsageFault STKOF") {
    SET(psplim, PROCESS_STACK - 24);
    pend_on_stack(PROCESS_STACK);
}

CASE(stacking_fault_escalates, "HardFault FORCED STKERR") {
    SHCSR = 0;
    pend_on_stack(UNMAPPED + 64);
}

CASE(ns_stack_in_secure_memory, "SecureFault AUVIOL") {
    SHPR_NS(SVCALL) = 0x80;
    SET(msp_ns, SCRATCH + 64);
    call_ns(ns_svc, 0, 0);
}

CASE(callee_registers_pass_the_limit, "UsageFault STKOF") {
    SET(psplim, PROCESS_STACK - 48);
    non_secure_irq(21, 0x40, ns_nothing);
    DO("cpsid i");
    pend(21);
    pend_on_stack(PROCESS_STACK);
}

SECURE_ASM(unmap_stack, "ldr r0, =0x70000000; msr psp, r0; bx lr")
NON_SECURE_ASM(ns_steal_stack, "ldr r0, =0x30010000; msr msp, r0; bx lr")
static void protect_stack(void) { mpu_region(true, 0, PROCESS_STACK - 256, 256, 0); }

CASE(unstacking_bus_error, "BusFault UNSTKERR") {
    vectors[SVCALL] = unmap_stack;
    DO("movs r0, #2; msr control, r0; isb; svc 0");
}

CASE(unstacking_mpu_error, "MemManage MUNSTKERR") {
    vectors[SVCALL] = protect_stack;
    DO("movs r0, #3; msr control, r0; isb; svc 0");
}

CASE(ns_unstacks_secure_memory, "SecureFault AUVIOL") {
    ns_vectors[SVCALL] = ns_steal_stack;
    call_ns(ns_svc, 0, 0);
}

#define BELOW_LIMIT(text)                                                                          \
    SET(psplim, PROCESS_STACK - 64);                                                               \
    DO("movs r0, #2; msr control, r0; isb; sub sp, #32; " text "; udf 0")

CASE(limit_allows_reaching_it, "UsageFault UNDEFINSTR") { BELOW_LIMIT("sub sp, #32; add sp, #32"); }
CASE(limit_stops_sub, "UsageFault STKOF") { BELOW_LIMIT("sub sp, #36"); }
CASE(limit_stops_push, "UsageFault STKOF") { BELOW_LIMIT("push {r0-r8}"); }
CASE(limit_stops_mov, "UsageFault STKOF") { BELOW_LIMIT("mov sp, r0"); }
CASE(limit_stops_writeback, "UsageFault STKOF") { BELOW_LIMIT("str r0, [sp, #-36]!"); }
CASE(limit_in_an_it_block, "UsageFault STKOF") {
    BELOW_LIMIT("cmp r0, r0; ite ne; subne sp, #40; subeq sp, #36");
}

CASE(limit_can_be_ignored, "1") {
    CCR |= STKOFHFNMIGN;
    DO("cpsid f; mov r0, sp; msr msplim, r0; isb; push {r0}; pop {r0}\n"
       "movs r0, #0; msr msplim, r0");
    note(1);
}

CASE(ns_vectors_in_secure_memory, "HardFault VECTTBL FORCED") {
    NS(VTOR) = (uint32_t)vectors;
    call_ns(ns_svc, 0, 0);
}

CASE(ns_vectors_in_unmapped_memory, "HardFault VECTTBL FORCED") {
    sau_region(2, 0x60000000, 1024, false);
    NS(VTOR) = 0x60000000;
    call_ns(ns_svc, 0, 0);
}

CASE(vector_reads_skip_the_mpu, "SVCall") {
    mpu_region(true, 0, (uint32_t)vectors, 256, 0);
    mpu_region(true, 1, (uint32_t)vectors, 256, 0);
    DO("svc 0");
}

CASE(vector_without_the_thumb_bit, "UsageFault INVSTATE") {
    secure_irq(20, 0x80, (Code)((uint32_t)nothing - 1));
    pend(20);
}
