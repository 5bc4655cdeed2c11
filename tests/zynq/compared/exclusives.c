// Exclusives and swaps on one core, and code that is rewritten.
#include "mmu.h"

static void prepare(uint32_t attributes) {
    join_coherence(ACTLR_SMP | ACTLR_FW);
    map(WINDOW, SCRATCH, OPEN | attributes);
    REG(WINDOW) = 0x44332211;
    REG(WINDOW + 4) = 0x88776655;
}

// Each adds one to what it loads, and gives the store's status.
#define INCREMENT(size) "ldrex" size " r2, [r0]; add r2, #1; strex" size " r1, r2, [r0]; mov r0, r1"
BOTH(bytes, INCREMENT("b"))
BOTH(halves, INCREMENT("h"))
BOTH(words, INCREMENT(""))
BOTH(pairs, "ldrexd r2, r3, [r0]; add r2, #1; add r3, #2; strexd r1, r2, r3, [r0]; mov r0, r1")
THUMB(with_offset, "ldrex r2, [r0, #4]; add r2, #1; strex r1, r2, [r0, #4]; mov r0, r1")

static void increment_each_size(void) {
    note(bytes_arm(WINDOW + 1, 0) | bytes_thumb(WINDOW + 1, 0));
    note(halves_arm(WINDOW + 2, 0) | halves_thumb(WINDOW + 2, 0));
    note(words_arm(WINDOW + 4, 0) | words_thumb(WINDOW + 4, 0) | with_offset(WINDOW, 0));
    note(pairs_arm(WINDOW, 0) | pairs_thumb(WINDOW, 0));
    note(REG(WINDOW));
    note(REG(WINDOW + 4));
}

CASE(each_size_when_cached, "0 0 0 0 44352413 8877665c") {
    prepare(WRITE_BACK | SHARED);
    increment_each_size();
}

CASE(each_size_when_uncached, "0 0 0 0 44352413 8877665c") {
    prepare(UNCACHED | SHARED);
    increment_each_size();
}

CASE(each_size_when_private, "0 0 0 0 44352413 8877665c") {
    prepare(WRITE_BACK);
    user();
    increment_each_size();
}

#define STORE "mov r2, #7; strex r1, r2, [r0]; mov r0, r1"
BOTH(without_load, STORE)
BOTH(after_clrex, "ldrex r2, [r0]; clrex;" STORE)
BOTH(second_store, "ldrex r2, [r0]; strex r1, r2, [r0];" STORE)
BOTH(pair_without_load, "strexd r1, r2, r3, [r0]; mov r0, r1")

CASE(stores_that_fail, "1 1 1 1 1 1 1 1 44332211") {
    prepare(WRITE_BACK | SHARED);
    Routine* const routines[] = {without_load_arm,      without_load_thumb,     after_clrex_arm,
                                 after_clrex_thumb,     second_store_arm,       second_store_thumb,
                                 pair_without_load_arm, pair_without_load_thumb};
    EACH(routine, routines) { note((*routine)(WINDOW, 0)); }
    note(REG(WINDOW));
}

THUMB(in_it_block, "ldrex r2, [r0]; cmp r2, r1; itte eq; addeq r2, #1; strexeq r1, r2, [r0]\n"
                   "movne r1, #5; mov r0, r1")

CASE(compare_and_swap, "5 0 44332212") {
    prepare(WRITE_BACK | SHARED);
    note(in_it_block(WINDOW, 0));
    note(in_it_block(WINDOW, 0x44332211));
    note(REG(WINDOW));
}

CASE(a_refused_store_gives_no_status, "data(80d,80000000) 9 44332211") {
    prepare(WRITE_BACK | SHARED);
    map(WINDOW, SCRATCH, AP(7) | WRITE_BACK | SHARED);
    note(words_arm(WINDOW, 9));
    note(REG(WINDOW));
}

ARM(big_endian_pair, "setend be; ldrexd r2, r3, [r0]; add r2, #1; strexd r1, r2, r3, [r0]\n"
                     "setend le; mov r0, r3")

CASE(pairs_in_big_endian, "55667788 45332211 88776655") {
    prepare(WRITE_BACK);
    note(big_endian_pair(WINDOW, 0));
    note(REG(WINDOW));
    note(REG(WINDOW + 4));
}

ARM(swap_word, ".inst 0xE1002091; mov r0, r2") // swp r2, r1, [r0]
ARM(swap_byte, ".inst 0xE1402091; mov r0, r2")

CASE(swaps, "44332211 77 aabbccdd 88996655") {
    prepare(WRITE_BACK);
    RAISE(SCTLR, SCTLR_SW);
    note(swap_word(WINDOW, 0xAABBCCDD));
    note(swap_byte(WINDOW + 6, 0x199));
    note(REG(WINDOW));
    note(REG(WINDOW + 4));
}

enum { MOV_R0 = 0xE3A00000, BX_LR = 0xE12FFF1E, THUMB_MOV_AND_RETURN = 0x47702000 };

// The code runs at WINDOW, and is written a megabyte above.
static void rewrite_often(uint32_t attributes, bool thumb) {
    caches_on();
    map(WINDOW, SCRATCH, AP(7) | attributes);
    map(WINDOW + MB, SCRATCH, OPEN | XN | attributes);
    uint32_t sum = 0;
    for (uint32_t n = 1; n <= 200; ++n) {
        REG(WINDOW + MB) = (thumb ? THUMB_MOV_AND_RETURN : MOV_R0) | n;
        REG(WINDOW + MB + 4) = BX_LR;
        sync_code(WINDOW + MB, WINDOW);
        sum += jump(WINDOW + thumb, 0) + jump(WINDOW + thumb, 0);
    }
    note(sum);
}

CASE(code_rewritten_through_a_second_mapping, "9d08 9d08") {
    rewrite_often(WRITE_BACK, false);
    rewrite_often(WRITE_BACK, true);
}

CASE(uncached_code_rewritten_through_a_second_mapping, "9d08") { rewrite_often(UNCACHED, false); }

CASE(non_secure_code_rewritten_through_a_second_mapping, "9d08") {
    non_secure();
    rewrite_often(WRITE_BACK, true);
}

CASE(other_code_mapped_at_the_same_address, "1 2 1 2") {
    for (unsigned n = 1; n <= 2; ++n) {
        REG(SCRATCH + n * 0x1000) = MOV_R0 | n;
        REG(SCRATCH + n * 0x1000 + 4) = BX_LR;
    }
    caches_on();
    for (unsigned n = 0; n < 4; ++n) {
        map_page(WINDOW, SCRATCH + (1 + n % 2) * 0x1000, OPEN | WRITE_BACK);
        note(jump(WINDOW, 0));
    }
}

ARM(own_address, "adr r0, .; lsr r0, #20")

CASE(the_same_code_at_two_addresses, "800 801 800") {
    caches_on();
    map(WINDOW, RAM, OPEN | WRITE_BACK);
    map(WINDOW + MB, RAM, OPEN | WRITE_BACK);
    for (unsigned n = 0; n < 3; ++n) {
        note(jump((uint32_t)own_address - RAM + WINDOW + n % 2 * MB, 0));
    }
}

ARM(patch_ahead, "adr r2, 1f; strb r0, [r2]; mcr p15, 0, r2, c7, c11, 1; dsb\n"
                 "mcr p15, 0, r2, c7, c5, 1; mcr p15, 0, r2, c7, c5, 6; dsb; isb; 1: mov r0, #0")

CASE(code_that_patches_its_next_instruction, "1 2 3") {
    caches_on();
    for (unsigned n = 1; n <= 3; ++n) {
        note(patch_ahead(n, 0));
    }
}
