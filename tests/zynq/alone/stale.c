// TLB entries and instruction lines stay in use until they are invalidated; and what is cached.
#include "dma.h"
#include "mmu.h"
#include "zynq.h"

#define ROOMY (WINDOW + 9 * MB) // nothing else falls in its set of the TLB

static void prepare_window(uint32_t attributes) {
    REG(SCRATCH) = 1;
    REG(SCRATCH + MB) = 2;
    mmu_on();
    SET(CONTEXTIDR, 5);
    map(ROOMY, SCRATCH, OPEN | UNCACHED | attributes);
}

static void look(void) {
    SYNC();
    note(load(ROOMY, 0));
}

static void move_window(void) { table[ROOMY / MB] += MB; }

CASE(a_stale_translation_is_used, "1 1 1 1 2") {
    prepare_window(NOT_GLOBAL);
    look();
    move_window();
    look();
    SET(TLBIMVA, ROOMY | 6);
    SET(TLBIASID, 6);
    look();
    SET(TLBIMVA, (ROOMY + MB) | 5);
    look();
    SET(TLBIMVA, ROOMY | 5);
    look();
}

CASE(stale_rights_are_used, "1 1 data(d,80900000) bad") {
    prepare_window(0);
    look();
    table[ROOMY / MB] &= ~AP(3);
    look();
    flush_tlb();
    look();
}

CASE(an_entry_outlives_a_change_of_asid, "1 2 1") {
    prepare_window(NOT_GLOBAL);
    look();
    move_window();
    for (unsigned asid = 6; asid >= 5; --asid) {
        SET(CONTEXTIDR, asid);
        look();
    }
}

CASE(a_global_entry_serves_every_asid, "1 1") {
    prepare_window(0);
    look();
    move_window();
    SET(TLBIASID, 5);
    SET(CONTEXTIDR, 6);
    look();
}

CASE(a_guest_neither_uses_nor_drops_secure_entries, "1 2 1") {
    prepare_window(0);
    look();
    move_window();
    non_secure();
    mmu_on();
    look();
    SET(TLBIMVAA, ROOMY);
    secure();
    look();
}

enum { MOV_R0 = 0xE3A00000, BX_LR = 0xE12FFF1E };

static void run(void) {
    SYNC();
    note(jump(WINDOW, 0));
}

static void prepare_code(void) {
    REG(GUARDED) = MOV_R0 | 1;
    REG(GUARDED + 4) = BX_LR;
    caches_on();
    map(WINDOW, GUARDED, OPEN | WRITE_BACK);
}

CASE(a_stale_instruction_is_run, "1 1 1 2") {
    prepare_code();
    run();
    REG(WINDOW) = MOV_R0 | 2;
    run();
    SET(DCCMVAU, WINDOW);
    run();
    SET(ICIMVAU, WINDOW);
    run();
}

CASE(code_that_dma_has_rewritten, "1 1 2") {
    prepare_code();
    run();
    REG(SCRATCH) = MOV_R0 | 2;
    dma_copy(DMA_SECURE_VIEW, GUARDED, SCRATCH, 0);
    run();
    SET(ICIALLU, 0);
    run();
}

CASE(fetches_do_not_see_the_data_cache, "1 2") {
    prepare_code();
    REG(WINDOW) = MOV_R0 | 2;
    SET(ICIALLU, 0);
    run();
    sync_code(WINDOW, WINDOW);
    run();
}

CASE(a_guest_still_runs_cached_code_of_a_closed_segment, "1 1 ns_prefetch(8,80000000) bad") {
    prepare_code();
    TZ_DDR_RAM |= SEGMENT(GUARDED);
    non_secure();
    caches_on();
    run();
    secure();
    TZ_DDR_RAM &= ~SEGMENT(GUARDED);
    non_secure();
    run();
    secure();
    SET(ICIALLU, 0);
    non_secure();
    run();
}

CASE(a_guest_cannot_run_cached_secure_code, "1 ns_prefetch(8,80000000) bad") {
    prepare_code();
    run();
    non_secure();
    caches_on();
    run();
}

CASE(a_walk_misses_a_dirty_descriptor_unless_it_is_cached, "data(5,80900000) bad 1") {
    REG(SCRATCH) = 1;
    join_coherence(ACTLR_SMP);
    map(WINDOW + MB, RAM + MB, OPEN | WRITE_BACK);
    REG((uint32_t)&table[ROOMY / MB] - RAM + WINDOW) = SCRATCH | SECTION | OPEN | UNCACHED;
    look();
    SET(TTBR0, (uint32_t)table | 0x48); // write-back walks
    look();
}

// Whether a store is in memory at once, where the other world's uncached access can see it.
static void note_if_through(uint32_t attributes) {
    static uint32_t offset;
    offset += 32;
    map(WINDOW, SCRATCH, OPEN | attributes);
    map(WINDOW + MB, SCRATCH, OPEN | UNCACHED | NS);
    store(WINDOW + offset, 1);
    note(REG(WINDOW + MB + offset));
}

CASE(only_write_back_memory_is_cached, "0 1 1 1 1") {
    caches_on();
    const uint32_t types[] = {WRITE_BACK, WRITE_THROUGH, UNCACHED, DEVICE};
    EACH(type, types) { note_if_through(*type); }
    LOWER(SCTLR, SCTLR_C);
    note_if_through(WRITE_BACK);
}

CASE(tex_remap_decides_what_that_is, "1 0 1") {
    caches_on();
    RAISE(SCTLR, SCTLR_TRE);
    note_if_through(WRITE_THROUGH);
    SET(NMRR, (GET(NMRR) & ~0x30) | 0x10); // region 2 becomes write-back
    note_if_through(WRITE_THROUGH);
    SET(PRRR, (GET(PRRR) & ~0x30) | 0x10); // and then a device
    note_if_through(WRITE_THROUGH);
}
