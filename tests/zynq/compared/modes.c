// Modes, their banked registers, and the instructions that reach across them.
#include "cases.h"

static uint32_t words[16];

static void note_words(unsigned count) {
    for (unsigned n = 0; n < count; ++n) {
        note(words[n]);
    }
}

static void run(Routine* routine, unsigned count) {
    routine((uint32_t)words, 0);
    note_words(count);
}

// These spoil the other modes' stacks, so no exception may follow.
#define EXCEPTION_MODES ".irp mode, 0x11, 0x12, 0x13, 0x16, 0x17, 0x1B; cps #\\mode\n"
#define BACK ".endr; cps #0x1F\n"
#define BANKS(write, read)                                                                         \
    EXCEPTION_MODES "mov r1, #\\mode;" write "\n" BACK EXCEPTION_MODES read                        \
                    "; str r1, [r0], #4\n" BACK
BOTH(stack_pointers, BANKS("lsl r1, #4; mov sp, r1", "mov r1, sp"))
BOTH(links, BANKS("mov lr, r1", "mov r1, lr"))
BOTH(saved_psrs, BANKS("msr spsr_fsxc, r1", "mrs r1, spsr"))
#define HIGH_REGISTERS ".irp high, r8, r9, r10, r11, r12\n"
ARM(high_registers, "push {r8-r11}\n" HIGH_REGISTERS "mov \\high, #1; .endr; cps #0x11\n" //
    HIGH_REGISTERS "mov \\high, #2; .endr; cps #0x12; stm r0!, {r8-r12}; cps #0x11\n"
                    "stm r0!, {r8-r12}; cps #0x1F; pop {r8-r11}")

CASE(each_mode_has_a_stack_pointer, "110 120 130 160 170 1b0 110 120 130 160 170 1b0") {
    run(stack_pointers_arm, 6);
    run(stack_pointers_thumb, 6);
}

CASE(each_mode_has_a_link_register, "11 12 13 16 17 1b 11 12 13 16 17 1b") {
    run(links_arm, 6);
    run(links_thumb, 6);
}

CASE(each_mode_has_an_spsr, "11 12 13 16 17 1b 11 12 13 16 17 1b") {
    run(saved_psrs_arm, 6);
    run(saved_psrs_thumb, 6);
}

CASE(fiq_mode_has_its_own_high_registers, "1 1 1 1 1 2 2 2 2 2") { run(high_registers, 10); }

ARM(swap_irq_link, "cps #0x12; mov r1, lr; mov lr, r0; mov r0, r1; cps #0x1F")

CASE(the_worlds_share_the_banked_registers, "5 6") {
    swap_irq_link(5, 0);
    non_secure();
    note(swap_irq_link(6, 0));
    secure();
    note(swap_irq_link(7, 0));
}

ARM(store_user_bank, "push {r8, lr}; mov r8, #1; mov r12, #2; mov lr, #3; cps #0x11; mov r8, #4\n"
                     "mov r12, #5; mov lr, #6; stm r0, {r8, r12, sp, lr}^; cps #0x1F\n"
                     "ldr r1, [r0, #8]; sub r1, sp; str r1, [r0, #8]; pop {r8, lr}")
ARM(load_user_bank, "push {r8, lr}; mov r3, sp; cps #0x11; mov r8, #4; mov lr, #6\n"
                    "ldmib r0, {r1, r8, sp, lr}^; stm r0!, {r1, r8, lr}; cps #0x1F\n"
                    "stm r0, {r8, sp, lr}; mov sp, r3; pop {r8, lr}")

CASE(stm_reaches_the_user_bank, "1 2 0 3") { run(store_user_bank, 4); }

CASE(ldm_reaches_the_user_bank, "10 4 6 20 30 40") {
    for (unsigned n = 0; n < 5; ++n) {
        words[n] = n * 16;
    }
    run(load_user_bank, 6);
}

// From IRQ mode to the stack of Abort mode, which starts in the middle of the words. Gives its end.
#define SRS(instruction)                                                                           \
    "cps #0x17; add r1, r0, #8; mov sp, r1; cps #0x12; mov lr, #0xA; mov r1, #0x1B\n"              \
    "msr spsr_fsxc, r1;" instruction ", #0x17; cps #0x17; mov r1, sp; sub r0, r1, r0; cps #0x1F"
BOTH(srsdb, SRS("srsdb sp!"))
BOTH(srsia, SRS("srsia sp"))
ARM(srsib, SRS("srsib sp!"))
ARM(srsda, SRS("srsda sp!"))

static void run_srs(Routine* routine) {
    EACH(word, words) { *word = 0; }
    note(routine((uint32_t)words, 0));
    note_words(5);
}

CASE(srs_in_arm_state, "0 a 1b 0 0 0 8 0 0 a 1b 0 10 0 0 0 a 1b 0 0 a 1b 0 0") {
    run_srs(srsdb_arm);
    run_srs(srsia_arm);
    run_srs(srsib);
    run_srs(srsda);
}

CASE(srs_in_thumb_state, "0 a 1b 0 0 0 8 0 0 a 1b 0") {
    run_srs(srsdb_thumb);
    run_srs(srsia_thumb);
}

static void note_control(void) { note(CPSR & PSR_CONTROL); }

CASE(cps_changes_each_mask, "df 5f 15f 19f 1f") {
    DO("cpsie a");
    note_control();
    DO("cpsie i");
    note_control();
    DO("cpsid a");
    note_control();
    DO("cpsie f; cpsid i");
    note_control();
    DO("cpsie aif");
    note_control();
}

BOTH(cps_with_mode, "cpsie ai, #0x12; mrs r0, cpsr; cpsid i, #0x1F; ubfx r0, r0, #0, #10")

CASE(cps_changes_masks_and_mode_at_once, "52 52 df") {
    note(cps_with_mode_arm(0, 0));
    note(cps_with_mode_thumb(0, 0));
    note_control();
}

#define MSR(fields) "mov r2, #0; msr apsr_nzcvqg, r2; msr cpsr_" fields ", r0; mrs r0, cpsr"
BOTH(msr_f, MSR("f"))
BOTH(msr_s, MSR("s"))
BOTH(msr_x, MSR("x"))
BOTH(msr_c, MSR("c"))
BOTH(msr_all, MSR("fsxc") "; setend le")
ARM(msr_immediate, "msr cpsr_f, #0x90000000; msr cpsr_c, #0x9F; mrs r0, cpsr")

// The value also tries to set J, IT and T, which only a return can.
static void write_each_byte(Routine* f, Routine* s, Routine* x, Routine* c) {
    Routine* const routines[] = {f, s, x, c};
    EACH(routine, routines) { note((*routine)(0xFF0FFC3F, 0)); }
}

CASE(msr_in_arm_state, "f80001df f01df df 1f 9000009f") {
    write_each_byte(msr_f_arm, msr_s_arm, msr_x_arm, msr_c_arm);
    note(msr_immediate(0, 0));
}

CASE(msr_in_thumb_state, "f80001df f01df df 1f") {
    write_each_byte(msr_f_thumb, msr_s_thumb, msr_x_thumb, msr_c_thumb);
}

CASE(user_mode_changes_only_flags_and_endianness, "f80f03d0 f80f03d0 1d0") {
    user();
    note(msr_all_arm(0xF80F021F, 0));
    note(msr_all_thumb(0xF80F021F, 0));
    DO("cpsie aif; cps #0x13");
    note_control();
}

BOTH(spsr_by_bytes, "cps #0x12; mov r1, #0; msr spsr_fsxc, r1; msr spsr_fx, r0; mrs r0, spsr\n"
                    "cps #0x1F")

CASE(msr_writes_the_chosen_bytes_of_an_spsr, "fe00ff00 fe00ff00") {
    note(spsr_by_bytes_arm(0xFE0FFFFF, 0));
    note(spsr_by_bytes_thumb(0xFE0FFFFF, 0));
}

BOTH(big_endian, "setend be; ldr r1, [r0]; ldrh r2, [r0]; ldrsh r3, [r0, #6]; ldrb r12, [r0]\n"
                 "setend le; add r0, #8; stm r0, {r1-r3, r12}")
BOTH(big_endian_pairs, "setend be; ldrd r2, r3, [r0]; vldr d0, [r0]; ldm r0, {r1, r12}; setend le\n"
                       "stm r0!, {r1-r3, r12}; vstr d0, [r0]")
BOTH(big_endian_stores, "ldrd r2, r3, [r0]; vldr d0, [r0]; setend be; str r2, [r0]\n"
                        "strh r3, [r0, #4]; strd r2, r3, [r0, #8]; vstr d0, [r0, #16]; setend le")
BOTH(big_endian_elements, "setend be; vld1.16 {d0}, [r0]; vld1.32 {d1}, [r0]; vld1.64 {d2}, [r0]\n"
                          "setend le; vstm r0, {d0-d2}")

static void run_big_endian(Routine* in_arm, Routine* in_thumb) {
    fpu_on();
    for (unsigned thumb = 0; thumb < 2; ++thumb) {
        words[0] = 0x11223344;
        words[1] = 0x55867788;
        run(thumb ? in_thumb : in_arm, 6);
    }
}

CASE(setend_loads, "11223344 55867788 44332211 4433 ffff8655 44 "
                   "11223344 55867788 44332211 4433 ffff8655 44") {
    run_big_endian(big_endian_arm, big_endian_thumb);
}

CASE(setend_loads_pairs, "44332211 44332211 88778655 88778655 88778655 44332211 "
                         "44332211 44332211 88778655 88778655 88778655 44332211") {
    run_big_endian(big_endian_pairs_arm, big_endian_pairs_thumb);
}

CASE(setend_stores, "44332211 55868877 44332211 88778655 88778655 44332211 "
                    "44332211 55868877 44332211 88778655 88778655 44332211") {
    run_big_endian(big_endian_stores_arm, big_endian_stores_thumb);
}

CASE(setend_and_neon_elements, "22114433 86558877 44332211 88778655 88778655 44332211 "
                               "22114433 86558877 44332211 88778655 88778655 44332211") {
    run_big_endian(big_endian_elements_arm, big_endian_elements_thumb);
}

ARM(by_alu, "mov pc, r0")
BOTH(by_load, "push {r0}; ldr pc, [sp], #4")
BOTH(by_pop, "push {r0}; push {r0}; pop {r1, pc}")
BOTH(by_blx, "push {r4, lr}; blx r0; pop {r4, lr}")
BOTH(by_bxj, "bxj r0")
ARM(state_arm, "mov r0, #0xA")
THUMB(state_thumb, "movs r0, #0x7")

CASE(branches_that_change_state, "a7 a7 a7 a7 a7 a7 a7 a7 a7") {
    Routine* const ways[] = {by_alu,     by_load_arm,  by_load_thumb, by_pop_arm,  by_pop_thumb,
                             by_blx_arm, by_blx_thumb, by_bxj_arm,    by_bxj_thumb};
    EACH(way, ways) {
        note((*way)((uint32_t)state_arm, 0) << 4 | (*way)((uint32_t)state_thumb, 0));
    }
}

ARM(stored_pc, "adr r1, .; push {pc}; stmdb sp!, {r0, pc}; ldr r0, [sp, #4]; ldr r2, [sp, #8]\n"
               "add sp, #12; sub r0, r1; sub r2, r1; orr r0, r0, r2, lsl #8")

CASE(a_stored_pc_is_eight_ahead, "c10") { note(stored_pc(0, 0)); }
