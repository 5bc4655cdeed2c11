// Who may reach what: SAU and IDAU, the test-target instructions, and the bus's filters.
#include "cases.h"

#define TT(mnemonic, address)                                                                      \
    ({                                                                                             \
        uint32_t result_;                                                                          \
        __asm__ volatile(#mnemonic " %0, %1" : "=r"(result_) : "r"(address));                      \
        result_;                                                                                   \
    })

extern const char gateways[];

CASE(ns_reaches_its_own_memory, "1234 1234") {
    ns_write(NS_SCRATCH, 0x1234);
    note(ns_read(NS_SCRATCH));
    note(REG(NS_SCRATCH));
}

CASE(ns_reads_secure, "SecureFault AUVIOL") { note(ns_read(SCRATCH)); }
CASE(ns_writes_secure, "SecureFault AUVIOL") { ns_write(SCRATCH, 1); }
CASE(ns_reads_callable, "SecureFault AUVIOL") { note(ns_read((uint32_t)gateways)); }
CASE(ns_reads_outside_all_regions, "SecureFault AUVIOL") { note(ns_read(SCRATCH_NS_ALIAS)); }
CASE(ns_read_straddles_the_border, "SecureFault AUVIOL") { note(ns_read(SCRATCH_NS_ALIAS - 2)); }

static void note_sfar(void) {
    note(SFSR);
    note(SFAR);
    finish();
}

CASE(sfar_of_a_load, "48 30010004") {
    vectors[SECURE_FAULT] = note_sfar;
    ns_read(SCRATCH + 4);
}

CASE(idau_beats_sau, "SecureFault AUVIOL") {
    sau_region(2, SCRATCH, 32, false);
    note(ns_read(SCRATCH));
}

CASE(overlapping_regions_are_secure, "0 SecureFault AUVIOL") {
    sau_region(2, NS_SCRATCH, 32, false);
    note(ns_read(NS_SCRATCH + 32));
    note(ns_read(NS_SCRATCH + 28));
}

CASE(a_region_is_withdrawn_at_once, "5 SecureFault AUVIOL") {
    give_away_bank(2);
    sau_region(2, SCRATCH_NS_ALIAS, 32, false);
    ns_write(SCRATCH_NS_ALIAS, 5);
    note(ns_read(SCRATCH_NS_ALIAS));
    SAU_RLAR = 0;
    note(ns_read(SCRATCH_NS_ALIAS));
}

CASE(idau_applies_with_allns, "0 SecureFault AUVIOL") {
    SAU_CTRL = ALLNS;
    note(ns_read(NS_SCRATCH));
    note(ns_read(SCRATCH));
}

CASE(ns_cannot_touch_the_sau, "0 0 1") {
    ns_write((uint32_t)&SAU_CTRL, ALLNS);
    note(ns_read((uint32_t)&SAU_CTRL));
    note(ns_read((uint32_t)&SAU_RLAR));
    note(SAU_CTRL);
}

CASE(tt_of_each_kind, "3cc0000 2be0000 2cc0000 1ce0100 4c0000 4c0000") {
    note(TT(tt, SCRATCH));
    note(TT(tt, NS_SCRATCH));
    note(TT(tt, SCRATCH_NS_ALIAS));
    note(TT(tt, gateways));
    note(TT(tt, 0xE000ED00));
    note(TT(tt, 0xF0000000));
}

CASE(tt_with_both_mpus, "2bf0003 2830003 2970005 2970005 2820000") {
    mpu_region(true, 3, NS_SCRATCH, 32, 0);
    mpu_region(false, 5, NS_SCRATCH, 32, ANYONE | READ_ONLY);
    note(TT(tt, NS_SCRATCH));
    note(TT(ttt, NS_SCRATCH));
    note(TT(tta, NS_SCRATCH));
    note(TT(ttat, NS_SCRATCH));
    note(TT(ttat, NS_SCRATCH + 32));
}

CASE(tta_of_an_exempt_address, "3c0000") { note(TT(tta, 0xE000ED00)); }

CASE(tt_without_privilege, "2820000 2be0000 UsageFault UNDEFINSTR") {
    SET(control, NPRIV);
    note(TT(tt, NS_SCRATCH));
    note(TT(tta, NS_SCRATCH));
    DO("udf 0");
}

NON_SECURE_ASM(ns_tt, "tt r0, r0; bx lr")
NON_SECURE_ASM(ns_tta, "tta r0, r0; bx lr")

CASE(tt_from_ns, "c0000 50002") {
    note(call_ns(ns_tt, SCRATCH, 0));
    mpu_region(false, 2, NS_SCRATCH, 32, READ_ONLY);
    note(call_ns(ns_tt, NS_SCRATCH, 0));
}

CASE(tta_from_ns, "UsageFault_NS UNDEFINSTR_NS") { call_ns(ns_tta, SCRATCH, 0); }

CASE(mpc_hides_a_secure_block, "0 77 1 20010008 1") {
    REG(SCRATCH + 8) = 0x77;
    sau_region(2, SCRATCH_NS_ALIAS, 32, false);
    ns_write(SCRATCH_NS_ALIAS + 8, 1);
    note(ns_read(SCRATCH_NS_ALIAS + 8));
    note(REG(SCRATCH + 8));
    note(MPC(2, INT_STAT));
    note(MPC(2, INT_INFO1));
    note(MPC(2, INT_INFO2) >> 16);
}

CASE(mpc_hides_an_ns_block_from_secure_transfers, "0 2") {
    REG(NS_SCRATCH) = 0x77;
    note(REG(NS_SCRATCH + 0x10000000));
    note(MPC(1, INT_INFO2) >> 16);
}

CASE(the_bus_carries_the_attribution, "77") {
    REG(SCRATCH) = 0x77;
    note(REG(SCRATCH_NS_ALIAS));
}

CASE(mpc_gives_a_bus_error, "BusFault PRECISERR BFAR=20010000") {
    MPC(2, MPC_CTRL) |= BIT(4);
    sau_region(2, SCRATCH_NS_ALIAS, 32, false);
    note(ns_read(SCRATCH_NS_ALIAS));
}

CASE(mpc_takes_a_block_back, "77 0") {
    REG(SCRATCH) = 0x77;
    note(REG(SCRATCH));
    give_away_bank(2);
    note(REG(SCRATCH));
}

CASE(mpc_interrupts, "exception_19") {
    ISER = BIT(9);
    MPC(1, 0x28) = 1;
    REG(NS_SCRATCH + 0x10000000) = 1;
    for (;;) {
    }
}

CASE(ppc_hides_a_secure_port, "0 55 1") {
    SECPPCINTEN = 1;
    TIMER0_RELOAD = 0x55;
    sau_region(2, 0x40000000, 0x1000, false);
    ns_write(0x40000008, 1);
    note(ns_read(0x40000008));
    note(TIMER0_RELOAD);
    note(SECPPCINTSTAT);
}

CASE(ppc_gives_a_port_away, "55 BusFault PRECISERR BFAR=50000008") {
    TIMER0_RELOAD = 0x55;
    sau_region(2, 0x40000000, 0x1000, false);
    APBNSPPC0 = 1;
    SECRESPCFG = 1;
    note(ns_read(0x40000008));
    note(TIMER0_RELOAD);
}

CASE(ppc_privilege, "55 0 UsageFault UNDEFINSTR") {
    TIMER0_RELOAD = 0x55;
    REG(0x50001008) = 0x66;
    APBSPPPC0 = 1;
    SET(control, NPRIV);
    note(TIMER0_RELOAD);
    note(REG(0x50001008));
    DO("udf 0");
}
