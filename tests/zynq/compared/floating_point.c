// The traps of VFP and NEON. A word says which of these run: an addition in VFP (v), one in NEON
// (n), one on D16 (d), a load (l), and reads of FPSCR (s), FPEXC (x) and FPSID (i).
#include "cases.h"

OWN(vfp, "vadd.f32 s0, s0, s0")
OWN(neon, "vadd.i32 d0, d0, d0")
OWN(upper_half, "vadd.f64 d16, d16, d16")
OWN(vfp_load, "vldr s0, [sp]")
OWN(read_fpscr, "vmrs r0, fpscr")
OWN(read_fpexc, "vmrs r0, fpexc")
OWN(read_fpsid, "vmrs r0, fpsid")

static void note_what_runs(void) {
    Routine* const routines[] = {vfp,        neon,       upper_half, vfp_load,
                                 read_fpscr, read_fpexc, read_fpsid};
    char word[] = "vndlsxi";
    quiet = true;
    for (unsigned n = 0; n < COUNT(routines); ++n) {
        const uint32_t before = exceptions;
        routines[n](0, 0);
        word[n] = exceptions == before ? word[n] : '-';
    }
    say(word);
}

static void note_both_levels(void) {
    note_what_runs();
    user();
    note_what_runs();
    privileged();
}

CASE(all_is_off_after_reset, "0 ------- -------") {
    note(GET(CPACR));
    note_both_levels();
}

CASE(fpexc_enables_the_unit, "-----xi ------- vndlsxi vndls-- -----xi -------") {
    SET(CPACR, CPACR_FPU);
    note_both_levels();
    WRITE("vmsr fpexc, %0", FPEXC_EN);
    note_both_levels();
    WRITE("vmsr fpexc, %0", 0);
    note_both_levels();
}

CASE(cpacr_can_keep_out_user_mode_or_all, "vndlsxi ------- ------- -------") {
    fpu_on();
    SET(CPACR, 0x500000);
    note_both_levels();
    SET(CPACR, 0);
    note_both_levels();
}

CASE(nsacr_keeps_out_the_other_world, "------- ------- vndlsxi vndlsxi vndls--") {
    fpu_on();
    non_secure();
    note_both_levels();
    secure();
    note_what_runs();
    SET(NSACR, NSACR_FPU);
    non_secure();
    note_both_levels();
}

CASE(nsacr_guards_the_fields_of_cpacr, "f00000") {
    fpu_on();
    non_secure();
    SET(CPACR, 0);
    secure();
    note(GET(CPACR));
}

CASE(the_trap_stays_in_its_world, "ns_undefined") {
    fpu_on();
    non_secure();
    vfp(0, 0);
}

CASE(the_monitor_ignores_nsacr, "40000000") {
    fpu_on();
    non_secure();
    note(in_monitor(read_fpexc, 0, 0));
}

OWN(swap_d31, "vmov r2, r3, d31; vmov d31, r0, r0; mov r0, r3")

CASE(the_worlds_share_the_registers, "5") {
    fpu_on();
    SET(NSACR, NSACR_FPU);
    swap_d31(5, 0);
    non_secure();
    note(swap_d31(0, 0));
}

OWN(skipped, "movs r0, #0; it ne; vaddne.f32 s0, s0, s0; it eq; addeq r0, #1")

CASE(a_failed_condition_does_not_trap, "1") { note(skipped(0, 0)); }

static void enable_and_retry(struct Frame* frame) {
    name_exception(frame);
    fpu_on();
    frame->lr -= frame->spsr & PSR_T ? 2 : 4;
}

OWN(twice, "cmp r0, r0; itttt eq; addeq r0, #1; vmoveq s0, r0; vaddeq.f32 s0, s0, s0\n"
           "vmoveq r0, s0")

CASE(lazy_switching, "undefined 6 undefined 8") {
    handlers[UNDEFINED] = enable_and_retry;
    note(twice(2, 0));
    WRITE("vmsr fpexc, %0", 0);
    note(twice(3, 0));
}
