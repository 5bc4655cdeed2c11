// Alignment faults. The digits after an instruction are the offsets, of 0 to 7, at which it works.
#include "mmu.h"

static void note_offsets(const char* name, Routine* access, unsigned step) {
    say(name);
    append("=");
    quiet = true;
    for (unsigned offset = 0; offset < 8; ++offset) {
        const uint32_t before = exceptions;
        access(WINDOW + offset * step, 0);
        if (exceptions == before) {
            append_number(offset);
        }
    }
}

#define TRY(name) note_offsets(#name, name, 1)
#define TRY_WORDS(name) note_offsets(#name, name, 4)

static void prepare(uint32_t sctlr) {
    fpu_on();
    caches_on();
    map(WINDOW, SCRATCH, OPEN | WRITE_BACK);
    RAISE(SCTLR, sctlr);
}

OWN(ldr, "ldr r1, [r0]")
OWN(str, "str r1, [r0]")
OWN(ldrsh, "ldrsh r1, [r0]")
OWN(strh, "strh r1, [r0]")
OWN(ldrb, "ldrb r1, [r0]")
OWN(ldrt, "ldrt r1, [r0]")
THUMB(tbh, "movs r1, #0; tbh [r0, r1, lsl #1]")

static void try_single_accesses(void) {
    TRY(ldr);
    TRY(str);
    TRY(ldrsh);
    TRY(strh);
    TRY(ldrb);
    TRY(ldrt);
}

CASE(single_accesses, "ldr=01234567 str=01234567 ldrsh=01234567 strh=01234567 ldrb=01234567 "
                      "ldrt=01234567 tbh=01234567") {
    prepare(0);
    try_single_accesses();
    TRY(tbh);
}

CASE(strict_single_accesses, "ldr=04 str=04 ldrsh=0246 strh=0246 ldrb=01234567 ldrt=04") {
    prepare(SCTLR_A);
    try_single_accesses();
}

OWN(ldm, "ldm r0, {r1, r2}")
OWN(stm, "stm r0!, {r1, r2}")
OWN(ldrd, "ldrd r2, r3, [r0]")
OWN(strd, "strd r2, r3, [r0]")
OWN(vldr, "vldr d0, [r0]")
OWN(vstr, "vstr s0, [r0]")
OWN(vldm, "vldm r0, {d0-d1}")
OWN(vstm, "vstm r0, {s0-s2}")

static void try_multiple_accesses(void) {
    TRY(ldm);
    TRY(stm);
    TRY(ldrd);
    TRY(strd);
    TRY(vldr);
    TRY(vstr);
    TRY(vldm);
    TRY(vstm);
}

CASE(multiple_accesses, "ldm=04 stm=04 ldrd=04 strd=04 vldr=04 vstr=04 vldm=04 vstm=04") {
    prepare(0);
    try_multiple_accesses();
}

CASE(strict_multiple_accesses, "ldm=04 stm=04 ldrd=04 strd=04 vldr=04 vstr=04 vldm=04 vstm=04") {
    prepare(SCTLR_A);
    try_multiple_accesses();
}

OWN(ldrexb, "ldrexb r1, [r0]")
OWN(ldrexh, "ldrexh r1, [r0]")
OWN(ldrex, "ldrex r1, [r0]")
OWN(ldrexd, "ldrexd r2, r3, [r0]")

CASE(exclusive_loads, "ldrexb=01234567 ldrexh=0246 ldrex=04 ldrexd=0") {
    prepare(0);
    TRY(ldrexb);
    TRY(ldrexh);
    TRY(ldrex);
    TRY(ldrexd);
}

OWN(vld1_8, "vld1.8 {d0}, [r0]")
OWN(vld1_32, "vld1.32 {d0}, [r0]")
OWN(vst2_16, "vst2.16 {d0, d1}, [r0]")
OWN(vld1_lane, "vld1.32 {d0[1]}, [r0]")
OWN(vld3_all, "vld3.16 {d0[], d1[], d2[]}, [r0]")

static void try_elements(void) {
    TRY(vld1_8);
    TRY(vld1_32);
    TRY(vst2_16);
    TRY(vld1_lane);
    TRY(vld3_all);
}

CASE(neon_elements, "vld1_8=01234567 vld1_32=01234567 vst2_16=01234567 vld1_lane=01234567 "
                    "vld3_all=01234567") {
    prepare(0);
    try_elements();
}

CASE(strict_neon_elements, "vld1_8=01234567 vld1_32=04 vst2_16=0246 vld1_lane=04 vld3_all=0246") {
    prepare(SCTLR_A);
    try_elements();
}

OWN(vld1_at_64, "vld1.8 {d0}, [r0:64]")
OWN(vst1_at_128, "vst1.32 {d0, d1}, [r0:128]")
OWN(vst4_lane_at_128, "vst4.32 {d0[0], d1[0], d2[0], d3[0]}, [r0:128]")
OWN(vld1_lane_at_16, "vld1.16 {d0[1]}, [r0:16]")
OWN(vld2_lane_at_32, "vld2.16 {d0[1], d1[1]}, [r0:32]")
OWN(vld1_all_at_32, "vld1.32 {d0[]}, [r0:32]")
OWN(vld4_all_at_64, "vld4.16 {d0[], d1[], d2[], d3[]}, [r0:64]")

CASE(neon_qualifiers_in_words, "vld1_at_64=0246 vst1_at_128=04 vst4_lane_at_128=04") {
    prepare(0);
    TRY_WORDS(vld1_at_64);
    TRY_WORDS(vst1_at_128);
    TRY_WORDS(vst4_lane_at_128);
}

CASE(neon_qualifiers_in_bytes,
     "vld1_lane_at_16=0246 vld2_lane_at_32=04 vld1_all_at_32=04 vld4_all_at_64=0") {
    prepare(0);
    TRY(vld1_lane_at_16);
    TRY(vld2_lane_at_32);
    TRY(vld1_all_at_32);
    TRY(vld4_all_at_64);
}

CASE(status_and_address, "data(1,80000002) data(801,80000001) data(801,80000004) "
                         "data(1,80100002)") {
    prepare(0);
    ldm(WINDOW + 2, 0);
    strd(WINDOW + 1, 0);
    vst1_at_128(WINDOW + 4, 0);
    ldm(WINDOW + MB + 2, 0); // which comes before a translation fault
}

CASE(each_world_has_its_own_check, "ldr=01234567 ldr=04") {
    prepare(SCTLR_A);
    non_secure();
    caches_on();
    TRY(ldr);
    secure();
    TRY(ldr);
}
