// CP15: access rights, and which registers each world has for itself.
#include "rights.h"

CASE(identification_is_privileged_and_read_only,
     "MIDR=r-/r-/--/-- CTR=r-/r-/--/-- MPIDR=r-/r-/--/-- ID_PFR0=r-/r-/--/-- "
     "ID_ISAR0=r-/r-/--/-- CLIDR=r-/r-/--/-- CCSIDR=r-/r-/--/-- ISR=r-/r-/--/--") {
    REGISTER(MIDR);
    REGISTER(CTR);
    REGISTER(MPIDR);
    REGISTER(ID_PFR0);
    REGISTER(ID_ISAR0);
    REGISTER(CLIDR);
    REGISTER(CCSIDR);
    REGISTER(ISR);
}

CASE(controls_are_privileged,
     "SCTLR=rw/rw/--/-- CPACR=rw/rw/--/-- CSSELR=rw/rw/--/-- TTBR0=rw/rw/--/-- TTBR1=rw/rw/--/-- "
     "TTBCR=rw/rw/--/-- DACR=rw/rw/--/-- PRRR=rw/rw/--/-- NMRR=rw/rw/--/-- VBAR=rw/rw/--/-- "
     "CONTEXTIDR=rw/rw/--/--") {
    REGISTER(SCTLR);
    REGISTER(CPACR);
    REGISTER(CSSELR);
    REGISTER(TTBR0);
    REGISTER(TTBR1);
    REGISTER(TTBCR);
    REGISTER(DACR);
    REGISTER(PRRR);
    REGISTER(NMRR);
    REGISTER(VBAR);
    REGISTER(CONTEXTIDR);
}

CASE(fault_registers_are_privileged, "DFSR=rw/rw/--/-- IFSR=rw/rw/--/-- DFAR=rw/rw/--/-- "
                                     "IFAR=rw/rw/--/-- ADFSR=rw/rw/--/-- PAR=rw/rw/--/--") {
    REGISTER(DFSR);
    REGISTER(IFSR);
    REGISTER(DFAR);
    REGISTER(IFAR);
    REGISTER(ADFSR);
    REGISTER(PAR);
}

CASE(security_controls, "SCR=rw/--/--/-- SDER=rw/--/--/-- MVBAR=rw/--/--/-- NSACR=rw/r-/--/--") {
    REGISTER(SCR);
    REGISTER(SDER);
    REGISTER(MVBAR);
    REGISTER(NSACR);
}

CASE(thread_identifiers, "TPIDRURW=rw/rw/rw/rw TPIDRURO=rw/rw/r-/r- TPIDRPRW=rw/rw/--/--") {
    REGISTER(TPIDRURW);
    REGISTER(TPIDRURO);
    REGISTER(TPIDRPRW);
}

CASE(cache_maintenance_is_privileged,
     "ICIALLU=w/w/-/- ICIALLUIS=w/w/-/- ICIMVAU=w/w/-/- BPIALL=w/w/-/- DCIMVAC=w/w/-/- "
     "DCISW=w/w/-/- DCCMVAC=w/w/-/- DCCMVAU=w/w/-/- DCCSW=w/w/-/- DCCIMVAC=w/w/-/- "
     "DCCISW=w/w/-/-") {
    OPERATION(ICIALLU);
    OPERATION(ICIALLUIS);
    OPERATION(ICIMVAU);
    OPERATION(BPIALL);
    OPERATION(DCIMVAC);
    OPERATION(DCISW);
    OPERATION(DCCMVAC);
    OPERATION(DCCMVAU);
    OPERATION(DCCSW);
    OPERATION(DCCIMVAC);
    OPERATION(DCCISW);
}

CASE(barriers_are_for_all, "CP15ISB=w/w/w/w CP15DSB=w/w/w/w CP15DMB=w/w/w/w") {
    OPERATION(CP15ISB);
    OPERATION(CP15DSB);
    OPERATION(CP15DMB);
}

CASE(translation_operations, "TLBIALL=w/w/-/- TLBIMVAIS=w/w/-/- TLBIASID=w/w/-/- TLBIMVAA=w/w/-/- "
                             "ATS1CPR=w/w/-/- ATS1CUW=w/w/-/- ATS12NSOPR=w/-/-/- "
                             "ATS12NSOUW=w/-/-/-") {
    OPERATION(TLBIALL);
    OPERATION(TLBIMVAIS);
    OPERATION(TLBIASID);
    OPERATION(TLBIMVAA);
    OPERATION(ATS1CPR);
    OPERATION(ATS1CUW);
    OPERATION(ATS12NSOPR);
    OPERATION(ATS12NSOUW);
}

CASE(other_coprocessors_are_absent, "c") {
    quiet = true;
    for (uint32_t coprocessor = 0; coprocessor < 14; ++coprocessor) {
        if (coprocessor / 2 != 5) {
            execute(MRC | coprocessor << 8, 0);
        }
    }
    note(exceptions);
}

static uint32_t write_register(uint32_t encoding, uint32_t value) {
    return execute(MCR | encoding, value);
}

// Notes what Secure code, Non-secure code, and the monitor under each NS bit read.
static void note_banks(const char* name, uint32_t encoding, uint32_t ours, uint32_t theirs) {
    write_register(encoding, ours);
    non_secure();
    write_register(encoding, theirs);
    const uint32_t non_secure_value = execute(MRC | encoding, 0);
    const uint32_t monitors_value = in_monitor(execute, MRC | encoding, 0);
    secure();
    const bool banked = execute(MRC | encoding, 0) == ours && non_secure_value == theirs &&
                        in_monitor(execute, MRC | encoding, 0) == ours && monitors_value == theirs;
    say(name);
    append(banked ? "" : "=shared");
}

#define BANKS(name, ours, theirs) note_banks(#name, name, ours, theirs)

CASE(banked_registers, "CSSELR TTBR0 TTBR1 TTBCR DACR DFSR IFSR DFAR IFAR PAR PRRR NMRR VBAR "
                       "CONTEXTIDR TPIDRURW TPIDRURO TPIDRPRW SCTLR") {
    BANKS(CSSELR, 1, 0);
    BANKS(TTBR0, 0x12344059, 0x5678C00A);
    BANKS(TTBR1, 0x12344059, 0x5678C00A);
    BANKS(TTBCR, 0x12, 0x25);
    BANKS(DACR, 0x55555555, 0xFFFF0000);
    BANKS(DFSR, 0x8F5, 0x1406);
    BANKS(IFSR, 0xD, 0x1008);
    BANKS(DFAR, 0x12345678, 0x9ABCDEF1);
    BANKS(IFAR, 0x12345678, 0x9ABCDEF0);
    BANKS(PAR, 0x12345000, 0xB);
    BANKS(PRRR, 0xFF0A81A8, 0x98AA4);
    BANKS(NMRR, 0x40E040E0, 0x44E048E0);
    BANKS(VBAR, 0x12345660, 0x9ABCDEE0);
    BANKS(CONTEXTIDR, 0x12345678, 0x9ABCDEF1);
    BANKS(TPIDRURW, 0x12345678, 0x9ABCDEF1);
    BANKS(TPIDRURO, 0x12345678, 0x9ABCDEF1);
    BANKS(TPIDRPRW, 0x12345678, 0x9ABCDEF1);
    BANKS(SCTLR, GET(SCTLR) | SCTLR_A, GET(SCTLR) | SCTLR_TRE);
}

CASE(common_registers, "CPACR=shared PMSELR=shared c00") {
    SET(NSACR, NSACR_FPU);
    BANKS(CPACR, CPACR_FPU, 0x500000);
    BANKS(PMSELR, 1, 2);
    non_secure();
    note(GET(NSACR));
}

static uint32_t write_thread_id(uint32_t value, uint32_t unused) {
    (void)unused;
    SET(TPIDRPRW, value);
    return 0;
}

CASE(the_monitor_writes_the_bank_of_the_ns_bit, "6 5") {
    in_monitor(write_thread_id, 5, 0);
    non_secure();
    in_monitor(write_thread_id, 6, 0);
    note(GET(TPIDRPRW));
    secure();
    note(GET(TPIDRPRW));
}

CASE(vector_bases_are_aligned, "ffffffe0 ffffffe0") {
    SET(VBAR, ~0U);
    SET(MVBAR, ~0U);
    note(GET(VBAR));
    note(GET(MVBAR));
}

BOTH(read_into_flags, "mcr p15, 0, r0, c13, c0, 2; mrc p15, 0, APSR_nzcv, c13, c0, 2\n"
                      "mrs r0, apsr; lsr r0, #27")
BOTH(read_if_zero, "cmp r0, #0; ite eq; mrceq p15, 0, r0, c13, c0, 2\n"
                   "mcrne p15, 0, r0, c13, c0, 2")

CASE(mrc_sets_the_flags, "14 a") {
    note(read_into_flags_arm(0xAFFFFFFF, 0));
    note(read_into_flags_thumb(0x5FFFFFFF, 0));
}

CASE(conditional_accesses, "5 5 6 6") {
    note(read_if_zero_arm(5, 0));
    note(read_if_zero_arm(0, 0));
    note(read_if_zero_thumb(6, 0));
    note(read_if_zero_thumb(0, 0));
}

CASE(user_mode_needs_leave_to_count, "PMCR=rw/rw/--/-- PMCCNTR=rw/rw/--/-- PMUSERENR=rw/rw/r-/r- "
                                     "PMCR=rw/rw/rw/rw PMCCNTR=rw/rw/rw/rw "
                                     "PMINTENSET=rw/rw/--/--") {
    REGISTER(PMCR);
    REGISTER(PMCCNTR);
    REGISTER(PMUSERENR);
    SET(PMUSERENR, 1);
    REGISTER(PMCR);
    REGISTER(PMCCNTR);
    REGISTER(PMINTENSET);
}
