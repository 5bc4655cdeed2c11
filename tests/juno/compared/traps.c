// Each control bit traps what it should, to the right level, and nothing else.
#include "probes.h"

#define TRAPS(r, bits, ...) NOTE_TRAPS(common_probes, r, bits, __VA_ARGS__)

static void hcr_traps(uint64_t bits) {
    open_to_el0();
    TRAPS(hcr_el2, bits, NS_EL1, NS_EL0);
}

CASE(hcr_tid1, "NS_EL1: revidr_el1..aidr_el1=trap2/undefined1 NS_EL0:") { hcr_traps(HCR_TID1); }
CASE(hcr_tid2, "NS_EL1: ctr_el0=trap2/undefined1 csselr_el1=trap2 "
               "ccsidr_el1..clidr_el1=trap2/undefined1 NS_EL0: ctr_el0=trap2/undefined1") {
    hcr_traps(HCR_TID2);
}
CASE(hcr_tid3, "NS_EL1: id_pfr0_el1..s3_0_c0_c4_4=trap2/undefined1 NS_EL0:") {
    hcr_traps(HCR_TID3);
}
CASE(hcr_tacr, "NS_EL1: actlr_el1=trap2 NS_EL0:") { hcr_traps(HCR_TACR); }
CASE(hcr_tsw, "NS_EL1: dc_isw..dc_cisw=trap2 NS_EL0:") { hcr_traps(HCR_TSW); }
CASE(hcr_tpc, "NS_EL1: dc_cvac..dc_ivac=trap2 NS_EL0: dc_cvac..dc_civac=trap2") {
    hcr_traps(HCR_TPC);
}
CASE(hcr_tpu,
     "NS_EL1: ic_ivau..dc_cvau=trap2 ic_iallu..ic_ialluis=trap2 NS_EL0: ic_ivau..dc_cvau=trap2") {
    hcr_traps(HCR_TPU);
}
CASE(hcr_ttlb, "NS_EL1: tlbi_vmalle1..tlbi_vaale1is=trap2 NS_EL0:") { hcr_traps(HCR_TTLB); }
CASE(hcr_tvm, "NS_EL1: sctlr_el1..contextidr_el1=ok/trap2 NS_EL0:") { hcr_traps(HCR_TVM); }
CASE(hcr_trvm, "NS_EL1: sctlr_el1..contextidr_el1=trap2/ok NS_EL0:") { hcr_traps(HCR_TRVM); }

CASE(hcr_spares_el2_and_the_secure_world, "EL2: S_EL1: S_EL0:") {
    open_to_el0();
    TRAPS(hcr_el2, 0x57FF8000, EL2, S_EL1, S_EL0);
}

CASE(hcr_tge_takes_el0s_exceptions,
     "NS_EL0: tpidrro_el0..ctr_el0=ok/undefined2 cntfrq_el0..cntvct_el0=ok/undefined2 "
     "pmceid0_el0..pmceid1_el0=ok/undefined2 pmswinc_el0=undefined2/ok pmuserenr_el0=ok/undefined2 "
     "mdccsr_el0=trap2/undefined2 dc_ivac..s3_3_c2_c4_0=undefined2 S_EL0:") {
    open_to_el0();
    TRAPS(hcr_el2, HCR_TGE, NS_EL0, S_EL0);
}

CASE(el1s_traps_come_before_el2s, "NS_EL0: ctr_el0=trap2/undefined1 ic_ivau..dc_civac=trap2") {
    RAISE(hcr_el2, HCR_TID2 | HCR_TPU | HCR_TPC);
    TRAPS(sctlr_el1, SCTLR_UCT | SCTLR_UCI, NS_EL0);
}

CASE(cptr_el3_tfp, "EL2: fpcr..aese=fp3 S_EL1: fpcr..aese=fp3 NS_EL0: fpcr..aese=fp3") {
    TRAPS(cptr_el3, CPTR_TFP, EL2, S_EL1, NS_EL0);
}
CASE(cptr_el2_tfp, "EL2: fpcr..aese=fp2 S_EL1: NS_EL1: fpcr..aese=fp2 NS_EL0: fpcr..aese=fp2") {
    TRAPS(cptr_el2, CPTR_TFP, EL2, S_EL1, NS_EL1, NS_EL0);
}
CASE(cptr_tcpac, "EL2: cpacr_el1=trap3 cptr_el2=trap3 S_EL1: cpacr_el1=trap3 NS_EL1: "
                 "cpacr_el1=trap3 EL2: S_EL1: NS_EL1: cpacr_el1=trap2") {
    TRAPS(cptr_el3, CPTR_TCPAC, EL2, S_EL1, NS_EL1);
    TRAPS(cptr_el2, CPTR_TCPAC, EL2, S_EL1, NS_EL1);
}
CASE(cpacr, "NS_EL1: NS_EL0: fpcr..aese=fp1 EL2: S_EL1: fpcr..aese=fp1 S_EL0: fpcr..aese=fp1") {
    TRAPS(cpacr_el1, BIT(21), NS_EL1, NS_EL0);
    TRAPS(cpacr_el1, BIT(20), EL2, S_EL1, S_EL0);
}

CASE(the_lowest_floating_point_trap_wins,
     "el3(1fe00000) el3(1fe00000) el2(1fe00000) el1(1fe00000) el2(2000000)") {
    RAISE(cptr_el3, CPTR_TFP);
    DO("fmov d0, x0");
    FOR(step, 0, 1, 2, 3) {
        RAISE(cptr_el2, step > 0 ? CPTR_TFP : 0);
        LOWER(cpacr_el1, step > 1 ? CPACR_FP : 0);
        RAISE(hcr_el2, step > 2 ? HCR_TGE : 0);
        go(NS_EL0);
        DO("fmov d0, x0");
        go(EL3);
    }
}

CASE(mdcr_el3_tpm,
     "EL2: pmcr_el0..pmccntr_el0=trap3 pmceid0_el0..pmceid1_el0=trap3/undefined2 "
     "pmswinc_el0=undefined2/trap3 pmuserenr_el0=trap3 pmintenset_el1..pmintenclr_el1=trap3 S_EL1: "
     "pmcr_el0..pmccntr_el0=trap3 pmceid0_el0..pmceid1_el0=trap3/undefined1 "
     "pmswinc_el0=undefined1/trap3 pmuserenr_el0=trap3 pmintenset_el1..pmintenclr_el1=trap3 "
     "NS_EL0: pmcr_el0..pmccntr_el0=trap3 pmceid0_el0..pmceid1_el0=trap3/undefined1 "
     "pmswinc_el0=undefined1/trap3 pmuserenr_el0=trap3/undefined1") {
    open_to_el0();
    TRAPS(mdcr_el3, MDCR_TPM, EL2, S_EL1, NS_EL0);
}
CASE(mdcr_el3_debug,
     "S_EL1: mdccsr_el0=trap3/undefined1 mdscr_el1..dbgwcr3_el1=trap3 mdrar_el1=trap3/undefined1 "
     "NS_EL0: mdccsr_el0=trap3/undefined1 EL2: osdlr_el1=trap3 oslar_el1=undefined2/trap3 "
     "oslsr_el1=trap3/undefined2 NS_EL1: osdlr_el1=trap3 oslar_el1=undefined1/trap3 "
     "oslsr_el1=trap3/undefined1") {
    TRAPS(mdcr_el3, MDCR_TDA, S_EL1, NS_EL0);
    TRAPS(mdcr_el3, MDCR_TDOSA, EL2, NS_EL1);
}
CASE(mdcr_el2_tpm,
     "S_EL1: NS_EL1: pmcr_el0..pmccntr_el0=trap2 pmceid0_el0..pmceid1_el0=trap2/undefined1 "
     "pmswinc_el0=undefined1/trap2 pmuserenr_el0=trap2 pmintenset_el1..pmintenclr_el1=trap2 "
     "NS_EL0: pmcr_el0..pmccntr_el0=trap2 pmceid0_el0..pmceid1_el0=trap2/undefined1 "
     "pmswinc_el0=undefined1/trap2 pmuserenr_el0=trap2/undefined1") {
    open_to_el0();
    TRAPS(mdcr_el2, MDCR_TPM, S_EL1, NS_EL1, NS_EL0);
}
CASE(mdcr_el2_debug,
     "NS_EL1: mdccsr_el0=trap2/undefined1 mdscr_el1..dbgwcr3_el1=trap2 NS_EL1: osdlr_el1=trap2 "
     "oslar_el1=undefined1/trap2 oslsr_el1=trap2/undefined1 NS_EL1: mdrar_el1=trap2/undefined1 "
     "NS_EL1: mdccsr_el0=trap2/undefined1 mdscr_el1..osdlr_el1=trap2 oslar_el1=undefined1/trap2 "
     "oslsr_el1..mdrar_el1=trap2/undefined1") {
    FOR(bit, MDCR_TDA, MDCR_TDOSA, MDCR_TDRA, MDCR_TDE) { TRAPS(mdcr_el2, bit, NS_EL1); }
}

CASE(cnthctl,
     "S_EL1: NS_EL1: cntpct_el0=trap2/undefined1 S_EL1: NS_EL1: cntp_ctl_el0..cntp_tval_el0=trap2 "
     "NS_EL0: cntpct_el0=trap2/undefined1 cntp_ctl_el0..cntp_tval_el0=trap2") {
    open_to_el0();
    FOR(bit, 1, 2) { TRAPS(cnthctl_el2, bit, S_EL1, NS_EL1); }
    TRAPS(cnthctl_el2, 3, NS_EL0);
}
CASE(cntkctl, "NS_EL0: cntfrq_el0..cntpct_el0=ok/undefined1 NS_EL0: cntfrq_el0=ok/undefined1 "
              "cntvct_el0=ok/undefined1 NS_EL0: cntv_ctl_el0..cntv_tval_el0=ok NS_EL0: "
              "cntp_ctl_el0..cntp_tval_el0=ok") {
    FOR(bit, BIT(0), BIT(1), BIT(8), BIT(9)) { TRAPS(cntkctl_el1, bit, NS_EL0); }
}
CASE(sctlr_opens_to_el0,
     "S_EL0: daif=ok S_EL0: ctr_el0=ok/undefined1 S_EL0: ic_ivau..dc_civac=ok") {
    FOR(bit, SCTLR_UMA, SCTLR_UCT, SCTLR_UCI) { TRAPS(sctlr_el1, bit, S_EL0); }
}
CASE(pmuserenr,
     "NS_EL0: pmcr_el0..pmccntr_el0=ok pmceid0_el0..pmceid1_el0=ok/undefined1 "
     "pmswinc_el0=undefined1/ok NS_EL0: pmswinc_el0=undefined1/ok NS_EL0: pmccntr_el0=ok/trap1 "
     "NS_EL0: pmselr_el0=ok pmxevcntr_el0..pmevcntr5_el0=ok/trap1") {
    FOR(bit, 1, 2, 4, 8) { TRAPS(pmuserenr_el0, bit, NS_EL0); }
}

CASE(el2s_traps_come_before_el3s,
     "NS_EL1: pmcr_el0..pmccntr_el0=trap2 pmceid0_el0..pmceid1_el0=trap2/undefined1 "
     "pmswinc_el0=undefined1/trap2 pmuserenr_el0=trap2 mdccsr_el0=trap2/undefined1 "
     "pmintenset_el1..osdlr_el1=trap2 oslar_el1=undefined1/trap2 "
     "oslsr_el1..mdrar_el1=trap2/undefined1 NS_EL1: cpacr_el1=trap2") {
    open_to_el0();
    RAISE(mdcr_el3, MDCR_TPM | MDCR_TDA | MDCR_TDOSA);
    RAISE(cptr_el3, CPTR_TCPAC);
    TRAPS(mdcr_el2, MDCR_TPM | MDCR_TDE, NS_EL1);
    TRAPS(cptr_el2, CPTR_TCPAC, NS_EL1);
}

CASE(the_secure_timer, "EL3: S_EL1: el3(6233f805) el3(6235f804) S_EL0: el1(2000000) el1(2000000) "
                       "EL3: S_EL1: S_EL0: el1(2000000) el1(2000000)") {
    FOR(scr, 0, SCR_ST) {
        RAISE(scr_el3, scr);
        FOR(place, EL3, S_EL1, S_EL0) {
            go(place);
            say_place(place);
            GET(cntps_ctl_el1);
            SET(cntps_cval_el1, 0);
        }
        go(EL3);
    }
}

static void wait_at(uint64_t place) {
    go(place);
    DO("wfi");
    go(EL3);
}

CASE(wfi_goes_to_the_lowest_level_that_traps_it,
     "el3(7e00000) el3(7e00000) el3(7e00000) el3(7e00000) el3(7e00000) el3(7e00000) el3(7e00000) "
     "el2(7e00000) el2(7e00000) el1(7e00000) el2(7e00000) el1(7e00000)") {
    RAISE(scr_el3, SCR_TWI);
    FOR(place, S_EL1, S_EL0, EL2, NS_EL1, NS_EL0) { wait_at(place); }
    RAISE(hcr_el2, HCR_TWI);
    FOR(place, S_EL1, EL2, NS_EL1, NS_EL0) { wait_at(place); }
    LOWER(sctlr_el1, SCTLR_NTWI);
    FOR(place, S_EL0, NS_EL1, NS_EL0) { wait_at(place); }
}
