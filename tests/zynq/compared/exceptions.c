// Entry to each exception and return from it. A handler notes its own CPSR, the SPSR, and how far
// LR is from the instruction, whose address the routines put in r1.
#include "cases.h"

static void describe(struct Frame* frame) {
    name_exception(frame);
    note(frame->cpsr & ~0xF80F0000);
    note(frame->spsr);
    note(frame->lr - frame->r[1]);
    quiet = true;
    note_and_go_on(frame);
}

static void watch(void) {
    EACH(handler, handlers) { *handler = describe; }
    RAISE(SCTLR, SCTLR_A);
    gic_on(ENABLE_S | FIQ_EN | ENABLE_NS | ACK_CTL);
    DO("cpsie aif");
}

static void run(Routine* routine) { routine(SCRATCH + 1, 0); }

#define FLAGS "mov r2, #0x68000000; orr r2, #0x50000; msr apsr_nzcvqg, r2\n" // Z, C, Q and GE
#define AT(instruction) FLAGS "adr r1, 1f; 1:" instruction "\n"

BOTH(svc, AT("svc 7"))
BOTH(smc, AT("smc 7"))
BOTH(udf, AT("udf 7"))
THUMB(udf_wide, AT("udf.w 7"))
BOTH(bkpt, AT("bkpt 7"))
BOTH(misaligned, AT("ldr r0, [r0]"))
ARM(misaligned_multiple, AT("ldm r0, {r0}"))
THUMB(misaligned_wide, AT("ldr.w r0, [r0]"))

CASE(supervisor_call, "call 93 6805001f 4 call 93 6805003f 2") {
    watch();
    run(svc_arm);
    run(svc_thumb);
}

CASE(monitor_call, "monitor_call 1d6 6805001f 4 monitor_call 1d6 6805003f 4") {
    watch();
    run(smc_arm);
    run(smc_thumb);
}

CASE(undefined_instruction, "undefined 9b 6805001f 4 undefined 9b 6805003f 2 "
                            "undefined 9b 6805003f 2") {
    watch();
    run(udf_arm);
    run(udf_thumb);
    run(udf_wide);
}

CASE(breakpoint_instruction, "prefetch 197 6805001f 4 prefetch 197 6805003f 4 2") {
    watch();
    run(bkpt_arm);
    run(bkpt_thumb);
    note(GET(IFSR));
}

CASE(data_abort, "data 197 6805001f 8 data 197 6805003f 8 data 197 6805003f 8") {
    watch();
    run(misaligned_arm);
    run(misaligned_thumb);
    run(misaligned_wide);
}

CASE(from_user_mode, "call 93 68050010 4 undefined 9b 68050030 2 data 197 68050010 8 "
                     "undefined 9b 68050010 4 undefined 9b 68050030 2") {
    watch();
    user();
    run(svc_arm);
    run(udf_thumb);
    run(misaligned_multiple);
    run(smc_arm);
    run(smc_thumb);
}

CASE(in_the_non_secure_world, "ns_call 93 6805001f 4 ns_undefined 9b 6805003f 2 "
                              "ns_data 197 6805001f 8 monitor_call 1d6 6805001f 4") {
    watch();
    SET(SCR, SCR_AW | SCR_FW);
    non_secure();
    RAISE(SCTLR, SCTLR_A);
    run(svc_arm);
    run(udf_thumb);
    run(misaligned_arm);
    run(smc_arm);
}

// The instruction is the second of its block. The result shows which of the others ran.
#define IN_IT_BLOCK(instruction)                                                                   \
    FLAGS "mov r3, #0; adr r1, 1f; ittet eq; addeq r3, #1; 1:" instruction "\n"                    \
          "addne r3, #2; addeq r3, #4; mov r0, r3"
THUMB(svc_in_block, IN_IT_BLOCK("svceq 7"))
THUMB(udf_in_block, IN_IT_BLOCK("mrceq p7, 0, r0, c0, c0, 0"))
THUMB(load_in_block, IN_IT_BLOCK("ldreq r0, [r0]"))

CASE(calls_save_the_advanced_it_state, "call 93 6805143f 2 5") {
    watch();
    note(svc_in_block(0, 0));
}

CASE(faults_save_the_current_it_state, "undefined 9b 6c05083f 2 5 data 197 6c05083f 8 5") {
    watch();
    note(udf_in_block(0, 0));
    note(load_in_block(SCRATCH + 1, 0));
}

BOTH(conditions_fail, FLAGS "itttt ne; svcne 7; ldrne r0, [r0]; strne r0, [r0]; smcne 7")

CASE(failed_conditions_raise_nothing, "ram+1000001 ram+1000001") {
    watch();
    note_address(conditions_fail_arm(SCRATCH + 1, 0));
    note_address(conditions_fail_thumb(SCRATCH + 1, 0));
}

// Returns to r1 with the PSR in r0, so that a pending interrupt strikes exactly there.
ARM(resume, "mov r3, #0; cps #0x13; msr spsr_fsxc, r0; movs pc, r1")
ARM(plain_arm, "mov r0, #1")
THUMB(rest_of_block, "add.n r3, r3; adds.n r3, #2; adds.n r3, #4; mov r0, r3")

static void strike(bool fast, uint32_t psr, Routine* where) {
    DO("cpsid i");
    enable_interrupt(40, fast, 0x80);
    pend(40);
    note(resume(psr, (uint32_t)where & ~1U));
}

static void watch_masked(void) {
    EACH(handler, handlers) { *handler = describe; }
    gic_on(ENABLE_S | FIQ_EN | ENABLE_NS | ACK_CTL);
}

enum { Z = BIT(30), THEN_ELSE_THEN = 0x04000800 }; // of the condition EQ

CASE(irq, "irq 192 1f 4 1 irq 192 4400083f 4 4") {
    watch_masked();
    strike(false, SYS, plain_arm);
    strike(false, Z | THEN_ELSE_THEN | PSR_T | SYS, rest_of_block);
}

CASE(fiq, "fiq 1d1 1f 4 1") {
    watch_masked();
    strike(true, SYS, plain_arm);
}

CASE(fiq_in_an_it_block, "fiq 1d1 400083f 4 2") {
    watch_masked();
    strike(true, THEN_ELSE_THEN | PSR_T | SYS, rest_of_block);
}

CASE(irq_to_the_monitor, "monitor_irq 1d6 4400083f 4 4") {
    watch_masked();
    SET(SCR, SCR_IRQ);
    strike(false, Z | THEN_ELSE_THEN | PSR_T | SYS, rest_of_block);
}

CASE(fiq_to_the_monitor, "monitor_fiq 1d6 1f 4 1") {
    watch_masked();
    SET(SCR, SCR_FIQ);
    strike(true, SYS, plain_arm);
}

CASE(fiq_comes_before_irq, "fiq(29) irq(28)") {
    gic_on(ENABLE_S | FIQ_EN | ENABLE_NS | ACK_CTL);
    enable_interrupt(40, false, 0x90);
    enable_interrupt(41, true, 0x10);
    pend(40);
    pend(41);
    DO("cpsie if; isb");
    spin(50);
}

// Vector tables whose SVC entry returns the handler's CPSR.
THUMB(thumb_vectors, "nop.w; nop.w; mrs r0, cpsr; orr r0, #0x20; subs pc, lr, #0")
ARM(arm_vectors, "nop; nop; mrs r0, cpsr; movs pc, lr")
BOTH(call, "svc 0; bic r0, #0xFF000000")
ARM(call_big_endian, "setend be; svc 0; mrs r1, cpsr; setend le; and r1, #0x200\n"
                     "bic r0, #0xFF000000; orr r0, r0, r1, lsl #8")
ARM(call_monitor, "smc 0; bic r0, #0xFF000000")

CASE(handlers_in_thumb_state, "1f3 1f3 1f6") {
    SET(VBAR, (uint32_t)thumb_vectors - 1);
    SET(MVBAR, (uint32_t)thumb_vectors - 1);
    RAISE(SCTLR, SCTLR_TE);
    note(call_arm(0, 0));
    note(call_thumb(0, 0));
    note(call_monitor(0, 0));
}

CASE(endianness_of_handlers, "201d3 3d3") {
    SET(VBAR, arm_vectors);
    note(call_big_endian(0, 0));
    RAISE(SCTLR, SCTLR_EE);
    note(call_arm(0, 0));
}

CASE(each_world_has_its_own_te, "ns_call 1f3") {
    SET(VBAR, (uint32_t)thumb_vectors - 1);
    non_secure();
    call_arm(0, 0);
    secure();
    SET(MVBAR, (uint32_t)thumb_vectors - 1);
    RAISE(SCTLR, SCTLR_TE);
    note(call_arm(0, 0));
}

// Each way to return goes from Supervisor mode to r1 with the PSR in r0.
#define RETURN(text) "cps #0x13; msr spsr_fsxc, r0; mov r12, sp\n" text
ARM(by_movs, RETURN("movs pc, r1"))
BOTH(by_subs, RETURN("add lr, r1, #8; subs pc, lr, #8"))
ARM(by_ldm, RETURN("push {r0, r1}; ldm sp!, {r2, pc}^"))
BOTH(by_rfeia, RETURN("push {r0}; push {r1}; rfeia sp!"))
BOTH(by_rfedb, RETURN("str r1, [sp, #-8]; str r0, [sp, #-4]; rfedb sp"))
ARM(by_rfeib, RETURN("str r1, [sp, #-8]; str r0, [sp, #-4]; sub r2, sp, #12; rfeib r2"))
ARM(by_rfeda, RETURN("str r1, [sp, #-8]; str r0, [sp, #-4]; sub r2, sp, #4; rfeda r2!"))
// Gives the CPSR, plus whatever the Supervisor stack has not got back.
#define ARRIVAL "mrs r0, cpsr; cps #0x13; mov r1, sp; sub r12, r1; cps #0x1F; add r0, r12"
BOTH(arrival, ARRIVAL)

static void return_in_each_way(uint32_t psr, Routine* target) {
    Routine* const ways[] = {by_movs,        by_subs_arm,  by_subs_thumb,  by_ldm,   by_rfeia_arm,
                             by_rfeia_thumb, by_rfedb_arm, by_rfedb_thumb, by_rfeib, by_rfeda};
    EACH(way, ways) { note((*way)(psr, (uint32_t)target & ~1U)); }
}

CASE(returns_to_arm_state, "980a00df 980a00df 980a00df 980a00df 980a00df 980a00df 980a00df "
                           "980a00df 980a00df 980a00df") {
    return_in_each_way(0x980A00DF, arrival_arm);
}

CASE(returns_to_thumb_state, "6005015f 6005015f 6005015f 6005015f 6005015f 6005015f 6005015f "
                             "6005015f 6005015f 6005015f") {
    return_in_each_way(0x6005017F, arrival_thumb);
}

BOTH(load_with_write_back, "mov r1, r0; ldr r2, [r0], #4; ldr r2, [r0, #4]!; str r2, [r0], #4\n"
                           "ldm r0!, {r2, r3}; stmdb r0!, {r1, r2, r3}; sub r0, r1")

CASE(aborts_restore_the_base, "0 0 a") {
    quiet = true;
    RAISE(SCTLR, SCTLR_A);
    note(load_with_write_back_arm(SCRATCH + 1, 0));
    note(load_with_write_back_thumb(SCRATCH + 1, 0));
    note(exceptions);
}

CASE(what_the_a9_lacks, "undefined undefined undefined undefined undefined undefined undefined "
                        "undefined undefined") {
    fpu_on();
    const uint32_t instructions[] = {
        0xE710F010, // sdiv
        0xE730F010, // udiv
        0xE1400070, // hvc
        0xE160006E, // eret
        0xE1000200, // mrs r0, r8_usr
        0xEEA00A00, // vfma.f32
        0xE1900C9F, // lda
        0xEC510F02, // mrrc of a 64-bit TTBR0
        0xEE1E0F10, // mrc of CNTFRQ
    };
    EACH(instruction, instructions) { execute(*instruction, SCRATCH); }
}

BOTH(hints, "nop; yield; sev; wfe; dbg #0; pld [r0]; pli [r0]; pldw [r0]; dmb ish; dsb st; clrex")

CASE(hints_raise_nothing, "0") {
    user();
    hints_arm(0xC0000001, 0);
    hints_thumb(0xC0000001, 0);
    note(exceptions);
}
