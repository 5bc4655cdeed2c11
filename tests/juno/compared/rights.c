// Which level may use which system register, and what the registers keep.
#include "probes.h"

CASE(rights_of_el3,
     "EL3: nzcv..tpidrro_el0=ok dczid_el0..ctr_el0=ok/undefined3 daif..cntfrq_el0=ok "
     "cntpct_el0..cntvct_el0=ok/undefined3 cntp_ctl_el0..pmccntr_el0=ok "
     "pmceid0_el0..pmceid1_el0=ok/undefined3 pmswinc_el0=undefined3/ok pmuserenr_el0=ok "
     "mdccsr_el0=ok/undefined3 ic_ivau..osdlr_el1=ok oslar_el1=undefined3/ok "
     "oslsr_el1..mdrar_el1=ok/undefined3 csselr_el1=ok ccsidr_el1..s3_0_c0_c4_4=ok/undefined3 "
     "sctlr_el2..at_s1e3w=ok rvbar_el3=ok/undefined3 sp_el0..s3_3_c2_c4_0=undefined3") {
    note_rights(common_probes, EL3);
}
CASE(rights_of_el2,
     "EL2: nzcv..tpidrro_el0=ok dczid_el0..ctr_el0=ok/undefined2 daif=ok "
     "cntfrq_el0..cntvct_el0=ok/undefined2 cntp_ctl_el0..pmccntr_el0=ok "
     "pmceid0_el0..pmceid1_el0=ok/undefined2 pmswinc_el0=undefined2/ok pmuserenr_el0=ok "
     "mdccsr_el0=ok/undefined2 ic_ivau..osdlr_el1=ok oslar_el1=undefined2/ok "
     "oslsr_el1..mdrar_el1=ok/undefined2 csselr_el1=ok ccsidr_el1..s3_0_c0_c4_4=ok/undefined2 "
     "sctlr_el2..at_s12e0w=ok sctlr_el3..s3_3_c2_c4_0=undefined2") {
    note_rights(common_probes, EL2);
}
CASE(rights_of_el1,
     "S_EL1: nzcv..tpidrro_el0=ok dczid_el0..ctr_el0=ok/undefined1 daif=ok "
     "cntfrq_el0..cntvct_el0=ok/undefined1 cntp_ctl_el0..pmccntr_el0=ok "
     "pmceid0_el0..pmceid1_el0=ok/undefined1 pmswinc_el0=undefined1/ok pmuserenr_el0=ok "
     "mdccsr_el0=ok/undefined1 ic_ivau..osdlr_el1=ok oslar_el1=undefined1/ok "
     "oslsr_el1..mdrar_el1=ok/undefined1 csselr_el1=ok ccsidr_el1..s3_0_c0_c4_4=ok/undefined1 "
     "sctlr_el2..s3_3_c2_c4_0=undefined1 NS_EL1: nzcv..tpidrro_el0=ok "
     "dczid_el0..ctr_el0=ok/undefined1 daif=ok cntfrq_el0..cntvct_el0=ok/undefined1 "
     "cntp_ctl_el0..pmccntr_el0=ok pmceid0_el0..pmceid1_el0=ok/undefined1 "
     "pmswinc_el0=undefined1/ok pmuserenr_el0=ok mdccsr_el0=ok/undefined1 ic_ivau..osdlr_el1=ok "
     "oslar_el1=undefined1/ok oslsr_el1..mdrar_el1=ok/undefined1 csselr_el1=ok "
     "ccsidr_el1..s3_0_c0_c4_4=ok/undefined1 sctlr_el2..s3_3_c2_c4_0=undefined1") {
    FOR(place, S_EL1, NS_EL1) { note_rights(common_probes, place); }
}
CASE(rights_of_el0, "S_EL0: nzcv..tpidr_el0=ok tpidrro_el0..dczid_el0=ok/undefined1 "
                    "ctr_el0=trap1/undefined1 daif=trap1 cntfrq_el0..cntvct_el0=trap1/undefined1 "
                    "cntp_ctl_el0..pmccntr_el0=trap1 pmceid0_el0..pmceid1_el0=trap1/undefined1 "
                    "pmswinc_el0=undefined1/trap1 pmuserenr_el0..mdccsr_el0=ok/undefined1 "
                    "ic_ivau..dc_civac=trap1 dc_ivac..s3_3_c2_c4_0=undefined1 NS_EL0: "
                    "nzcv..tpidr_el0=ok tpidrro_el0..dczid_el0=ok/undefined1 "
                    "ctr_el0=trap1/undefined1 daif=trap1 cntfrq_el0..cntvct_el0=trap1/undefined1 "
                    "cntp_ctl_el0..pmccntr_el0=trap1 pmceid0_el0..pmceid1_el0=trap1/undefined1 "
                    "pmswinc_el0=undefined1/trap1 pmuserenr_el0..mdccsr_el0=ok/undefined1 "
                    "ic_ivau..dc_civac=trap1 dc_ivac..s3_3_c2_c4_0=undefined1") {
    FOR(place, S_EL0, NS_EL0) { note_rights(common_probes, place); }
}

#define KEEPS(r, value) (say(#r "="), SET(r, value), append_number(GET(r)))

CASE(registers_keep_their_own_values,
     "1000000000000001 2000000000000002 3000000000000003 4000000000000004 5000000000000005 "
     "6000000000000006 7000000000000007 8000000000000008 contextidr_el1=12345678 "
     "ttbr1_el1=abcd00ff12345000 vttbr_el2=cd00ff12345000 mair_el2=ff44bb0400080c4f "
     "par_el1=ff00000012345b80 hpfar_el2=fffffff0 cntvoff_el2=fedcba9876543210 "
     "dbgbvr1_el1=12345678 fpcr=7c00000 fpsr=800009f csselr_el1=2") {
    SET(tpidr_el0, 0x1000000000000001);
    SET(tpidrro_el0, 0x2000000000000002);
    SET(tpidr_el1, 0x3000000000000003);
    SET(tpidr_el2, 0x4000000000000004);
    SET(tpidr_el3, 0x5000000000000005);
    SET(far_el1, 0x6000000000000006);
    SET(far_el2, 0x7000000000000007);
    SET(far_el3, 0x8000000000000008);
    FOR(value, GET(tpidr_el0), GET(tpidrro_el0), GET(tpidr_el1), GET(tpidr_el2), GET(tpidr_el3),
        GET(far_el1), GET(far_el2), GET(far_el3)) {
        note(value);
    }
    KEEPS(contextidr_el1, 0x12345678);
    KEEPS(ttbr1_el1, 0xABCD00FF12345000);
    KEEPS(vttbr_el2, 0x00CD00FF12345000);
    KEEPS(mair_el2, 0xFF44BB0400080C4F);
    KEEPS(par_el1, 0xFF00000012345B80);
    KEEPS(hpfar_el2, 0xFFFFFFF0);
    KEEPS(cntvoff_el2, 0xFEDCBA9876543210);
    KEEPS(dbgbvr1_el1, 0x12345678);
    KEEPS(fpcr, ~0UL << 22);
    KEEPS(fpsr, 0x0800009F);
    KEEPS(csselr_el1, 2);
}

CASE(both_worlds_share_el1s_registers, "1 2000 3") {
    go(S_EL1);
    SET(tpidr_el1, 1);
    SET(ttbr0_el1, 0x2000);
    SET(contextidr_el1, 3);
    go(NS_EL1);
    FOR(value, GET(tpidr_el1), GET(ttbr0_el1), GET(contextidr_el1)) { note(value); }
}

CASE(a_guest_sees_virtual_identities, "1 EL3: 0 0 S_EL1: 0 0 EL2: 0 0 NS_EL1: 12345678 80000042") {
    const uint64_t midr = GET(midr_el1), mpidr = GET(mpidr_el1);
    note(GET(vpidr_el2) == midr);
    SET(vpidr_el2, 0x12345678);
    SET(vmpidr_el2, 0x80000042);
    FOR(place, EL3_FOR_NS, S_EL1, EL2, NS_EL1) {
        go(place);
        say_place(place);
        note(GET(midr_el1) == midr ? 0 : GET(midr_el1));
        note(GET(mpidr_el1) == mpidr ? 0 : GET(mpidr_el1));
    }
}

CASE(features, "410fd030 11120 0 1022 0 0 10305106 0 84448004 4 a200023 82066") {
    note(GET(midr_el1) & 0xFF0FFFF0);
    FOR(value, GET(id_aa64isar0_el1), GET(id_aa64isar1_el1), GET(id_aa64mmfr0_el1) & 0xFFFFF0FF,
        GET(id_aa64mmfr1_el1), GET(id_aa64pfr1_el1), GET(id_aa64dfr0_el1), GET(s3_0_c0_c7_2),
        GET(ctr_el0), GET(dczid_el0), GET(clidr_el1), GET(pmcr_el0) >> 11) {
        note(value);
    }
}

CASE(the_os_lock, "a 8 a") {
    note(GET(oslsr_el1));
    FOR(key, 0, 1) {
        SET(oslar_el1, key);
        note(GET(oslsr_el1));
    }
}
