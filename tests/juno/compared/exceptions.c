// Synchronous exceptions: where they go, what they record, and the way back.
#include "cases.h"

// Notes the level and vector, the ESR and SPSR, the ELR as an offset from x1, and the handler's
// own DAIF and SPSel.
static void describe(struct Frame* frame) {
    say("el");
    append_number(frame->level);
    append("+");
    append_number(frame->vector);
    FOR(value, syndrome_of(frame), frame->spsr, frame->elr - frame->x[1], GET(daif) | GET(spsel)) {
        append(",");
        append_number(value);
    }
    go_on(frame);
}

#define TRY(instruction) RUN("msr nzcv, x0; adr x1, 1f; 1: " instruction, 0xA0000000, 0)
#define TRY_EVERYWHERE(instruction)                                                                \
    handler = describe;                                                                            \
    FOR(place, EVERYWHERE) {                                                                       \
        go(place | PSR_I | PSR_A);                                                                 \
        say_place(place);                                                                          \
        TRY(instruction);                                                                          \
    }

CASE(walk_through_all_places, "c 4 el1(2000000) bad 8 4 el1(2000000) bad c") {
    FOR(place, EVERYWHERE, EL3) {
        go(place);
        note(GET(currentel));
    }
}

CASE(svc, "EL3: el3+0,56001234,a000024c,4,3c1 S_EL1: el1+0,56001234,a0000244,4,3c1 S_EL0: "
          "el1+400,56001234,a0000240,4,3c1 EL2: el2+0,56001234,a0000248,4,3c1 NS_EL1: "
          "el1+0,56001234,a0000244,4,3c1 NS_EL0: el1+400,56001234,a0000240,4,3c1") {
    TRY_EVERYWHERE("svc 0x1234");
}

CASE(smc, "EL3: el3+0,5e00ffff,a000024c,4,3c1 S_EL1: el3+400,5e00ffff,a0000244,4,3c1 "
          "S_EL0: el1+400,2000000,a0000240,0,3c1 EL2: "
          "el3+400,5e00ffff,a0000248,4,3c1 NS_EL1: el3+400,5e00ffff,a0000244,4,3c1 "
          "NS_EL0: el1+400,2000000,a0000240,0,3c1") {
    TRY_EVERYWHERE("smc 0xFFFF");
}

CASE(brk, "EL3: el3+0,f2000abc,a000024c,0,3c1 S_EL1: el1+0,f2000abc,a0000244,0,3c1 "
          "S_EL0: el1+400,f2000abc,a0000240,0,3c1 EL2: el2+0,f2000abc,a0000248,0,3c1 "
          "NS_EL1: el1+0,f2000abc,a0000244,0,3c1 NS_EL0: "
          "el1+400,f2000abc,a0000240,0,3c1") {
    TRY_EVERYWHERE("brk 0xABC");
}

CASE(udf, "EL3: el3+0,2000000,a000024c,0,3c1 S_EL1: el1+0,2000000,a0000244,0,3c1 "
          "S_EL0: el1+400,2000000,a0000240,0,3c1 EL2: el2+0,2000000,a0000248,0,3c1 "
          "NS_EL1: el1+0,2000000,a0000244,0,3c1 NS_EL0: "
          "el1+400,2000000,a0000240,0,3c1") {
    TRY_EVERYWHERE("udf 7");
}

CASE(hvc, "S_EL0: el1+400,2000000,a00003c0,0,3c1 EL2: el2+0,5a000042,a00003c8,4,3c1 "
          "NS_EL1: el2+400,5a000042,a00003c4,4,3c1 NS_EL0: "
          "el1+400,2000000,a00003c0,0,3c1") {
    handler = describe;
    FOR(place, S_EL0, EL2, NS_EL1, NS_EL0) {
        go(place);
        say_place(place);
        TRY("hvc 0x42");
    }
}

CASE(the_handlers_stack_has_its_own_vectors,
     "el3+200,56000000,a00003cd,8,3c1 el2+200,56000000,a00003c9,8,3c1 "
     "el1+200,56000000,a00003c5,8,3c1 el2+400,5a000000,a00003c5,8,3c1 "
     "el3+400,5e000000,a00003c5,c,3c1") {
    handler = describe;
    FOR(place, EL3, EL2, NS_EL1) {
        go(place);
        TRY("msr spsel, #1; svc 0; msr spsel, #0");
    }
    TRY("msr spsel, #1; hvc 0; smc 0; msr spsel, #0");
}

CASE(each_level_has_a_stack_pointer, "1 0 60 fffffffffffffff0 60") {
    const uint64_t el1 = GET(sp_el1), el2 = GET(sp_el2);
    go(EL2);
    note(RUN("msr spsel, #1; mov x0, sp; msr spsel, #0", 0, 0) == el2);
    note(RUN("mov x1, sp; msr spsel, #1; mrs x0, sp_el0; msr spsel, #0; sub x0, x0, x1", 0, 0));
    SET(sp_el1, el1 - 0x40);
    go(S_EL1);
    note(el1 - RUN("msr spsel, #1; sub sp, sp, #0x20; mov x0, sp; msr spsel, #0", 0, 0));
    note(RUN("mov x1, sp; msr spsel, #1; sub x0, x1, #16; msr sp_el0, x0; msr spsel, #0\n"
             "sub x0, sp, x1; mov sp, x1",
             0, 0));
    go(EL3);
    note(el1 - GET(sp_el1));
}

CASE(hvc_can_be_disabled, "el3(2000000) el2(2000000) el1(2000000)") {
    LOWER(scr_el3, SCR_HCE);
    FOR(place, EL3_FOR_NS, EL2, NS_EL1) {
        go(place);
        DO("hvc 1");
    }
}

CASE(el2_can_trap_smc, "el3+400,5e000005,a00003c4,4,3c1 el3+400,5e000005,a00003c8,4,3c1 "
                       "el2+400,5e000005,a00003c4,0,3c1 el1+400,2000000,a00003c0,0,3c1") {
    handler = describe;
    RAISE(hcr_el2, HCR_TSC);
    FOR(place, S_EL1, EL2, NS_EL1, NS_EL0) {
        go(place);
        TRY("smc 5");
    }
}

static void allow_smc(struct Frame* frame) {
    LOWER(scr_el3, SCR_SMD);
    go_on(frame);
}

CASE(smc_can_be_disabled, "el3(2000000) el1(2000000) el2(2000000) el1(2000000) el3(2000000) "
                          "el1(2000000) el2(2000000) el2(5e000001)") {
    RAISE(mdcr_el3, MDCR_TPM); // as another way into EL3
    FOR(trap, 0, HCR_TSC) {
        FOR(place, EL3, S_EL1, EL2, NS_EL1) {
            go(EL3);
            RAISE(hcr_el2, trap);
            RAISE(scr_el3, SCR_SMD);
            RUN("adr x2, 1f; msr elr_el3, x2; msr spsr_el3, x0; mrs x2, scr_el3\n"
                "bfi x2, x1, #0, #1; msr scr_el3, x2; eret; 1: smc 1",
                (place & ~SCR_NS) | PSR_MASKS, place);
            handler = allow_smc;
            if (place == EL3) {
                LOWER(scr_el3, SCR_SMD);
            }
            GET(pmcr_el0);
            handler = 0;
        }
    }
}

CASE(tge_sends_el0s_exceptions_to_el2,
     "el2+400,56000001,a00003c0,4,3c1 el2+400,f2000002,a00003c0,4,3c1 "
     "el2+400,2000000,a00003c0,8,3c1 el2+400,6232d005,a00003c0,c,3c1 "
     "el1+400,56000001,a00003c0,4,3c1 el1+400,f2000002,a00003c0,4,3c1 "
     "el1+400,2000000,a00003c0,8,3c1 el1+400,6232d005,a00003c0,c,3c1") {
    handler = describe;
    RAISE(hcr_el2, HCR_TGE);
    FOR(place, NS_EL0, S_EL0) {
        go(place);
        TRY("svc 1; brk 2; udf 3; mrs x0, daif");
    }
}

CASE(tde_sends_breakpoints_to_el2,
     "el3(f2000009) el1(f2000009) el1(f2000009) el2(f2000009) el2(f2000009) el2(f2000009)") {
    RAISE(mdcr_el2, MDCR_TDE);
    FOR(place, EVERYWHERE) {
        go(place);
        DO("brk 9");
    }
}

CASE(undefined_instructions,
     "el1(2000000) el1(2000000) el1(2000000) el1(2000000) el1(2000000) later: el1(2000000) "
     "el1(2000000) el1(2000000) el1(2000000) el1(2000000) el1(2000000) el1(2000000) el1(2000000) "
     "el1(2000000) hints:") {
    go(NS_EL0);
    DO("eret; hlt 0xF000");
    go(NS_EL1);
    DO("hlt 1; dcps1; drps");
    say("later:"); // LDADD, CAS, LDAPR, SQRDMLAH, half-precision FADD, SDOT, PACIA, SVE, MSR PAN
    DO(".inst 0xB8200020, 0x88A07C20, 0xB8BFC020, 0x6E808400, 0x1EE02800, 0x4E809400");
    DO(".inst 0xDAC10020, 0x04200000, 0xD500419F");
    say("hints:");
    DO("yield; sevl; wfe; sev; wfe; hint 0x19; hint 0x1D; hint 0x22; hint 0x14; hint 0x7F");
}

CASE(
    a_misaligned_pc,
    "el3(8a000000,81000001) el2(8a000000,81000001) el1(8a000000,81000003) el1(8a000000,81000001)") {
    FOR(place, EL3, EL2, NS_EL1, S_EL0) {
        go(place);
        jump(SCRATCH + 1 + place % 3, 0);
    }
}

#define RETURN_WITH(level, spsr)                                                                   \
    RUN("msr spsr_el" #level ", x0; adr x1, 1f; msr elr_el" #level ", x1; eret; 1: nop", spsr, 0)

CASE(a_return_restores_flags_and_masks, "90000140 60000280 280") {
    FOR(state, 0x90000140, 0x60000280) {
        note(RUN("msr spsr_el3, x0; adr x1, 1f; msr elr_el3, x1; eret\n"
                 "1: mrs x0, nzcv; mrs x1, daif; orr x0, x0, x1",
                 state | EL3, 0));
    }
    note(RUN("msr daifset, #15; msr daifclr, #5; mrs x0, daif", 0, 0));
}

CASE(illegal_returns_from_el3,
     "secure_el2 el3+0,3a000000,501003cc,0,3c1 reserved el3+0,3a000000,1003cc,0,3c1 el0h "
     "el3+0,3a000000,1001cc,0,3c1 aarch32 el3+0,3a000000,1001cc,0,3c1 el1_under_tge "
     "el3+0,3a000000,1003cc,0,3c1") {
    handler = describe;
    say("secure_el2");
    RETURN_WITH(3, 0x500003C8);
    say("reserved");
    RETURN_WITH(3, 0x3C6);
    say("el0h");
    RETURN_WITH(3, 0x1C1);
    say("aarch32");
    RETURN_WITH(3, 0x1D3);
    say("el1_under_tge");
    RAISE(hcr_el2, HCR_TGE);
    go(EL3_FOR_NS);
    RETURN_WITH(3, 0x3C4);
}

CASE(no_return_leads_upwards,
     "el2+0,3a000000,1003c8,0,3c1 el1+0,3a000000,1003c4,0,3c1 el1+0,3a000000,1003c4,0,3c1 4 "
     "el1+0,3a000000,1003c4,0,3c1 el1+0,3a000000,1003c4,0,3c1 4") {
    handler = describe;
    go(EL2);
    RETURN_WITH(2, 0x3CD);
    FOR(place, NS_EL1, S_EL1) {
        go(place);
        RETURN_WITH(1, 0x3C9);
        RETURN_WITH(1, 0x3CC);
        note(GET(currentel));
    }
}

CASE(a_legal_return_can_set_the_illegal_flag,
     "el1+0,3a000000,1003c4,0,3c1 el1+400,3a000000,1003c0,0,3c1") {
    handler = describe;
    go(EL2);
    RETURN_WITH(2, PSR_IL | 0x3C4);
    RETURN_WITH(1, PSR_IL | 0x3C0);
}

static void nest(struct Frame* frame) {
    note(frame->level);
    if (frame->level == 1) {
        DO("hvc 2");
        note(GET(esr_el1));
        note(GET(elr_el1) == frame->elr && GET(spsr_el1) == frame->spsr);
    } else if (frame->level == 2) {
        DO("smc 3");
        note(GET(esr_el2));
    }
    note(frame->spsr & 0x3FF);
}

CASE(calls_nest_through_all_levels, "1 2 3 3c9 5a000002 3c5 56000001 1 3c0") {
    handler = nest;
    go(NS_EL0);
    DO("svc 1");
}
