// What caches do to TrustZone, for the L1, the L2 or both. The word at GUARDED starts as 11.
#include "dma.h"
#include "mmu.h"
#include "zynq.h"

enum { L1 = 1, L2 = 2 };
KEPT volatile uint32_t levels;

#define CACHED WINDOW // with the security of the code that uses it
// Each world's lines are looked past with the other's accesses, which cannot hit them.
#define PAST_NS_LINES (WINDOW + MB)
#define PAST_SECURE_LINES (WINDOW + 2 * MB)
#define CROWD (WINDOW + 3 * MB)

static void prepare(void) {
    const uint32_t type = levels == L1 ? INNER_ONLY : levels == L2 ? OUTER_ONLY : WRITE_BACK;
    REG(GUARDED) = 0x11;
    TZ_DDR_RAM |= SEGMENT(GUARDED);
    map(CACHED, GUARDED, OPEN | type);
    map(PAST_NS_LINES, GUARDED, OPEN | UNCACHED);
    map(PAST_SECURE_LINES, GUARDED, OPEN | UNCACHED | NS);
    map(CROWD, SCRATCH, OPEN | type);
    if (levels & L2) {
        l2_on();
    }
    caches_on();
    non_secure();
    caches_on();
}

static void l2_line(volatile uint32_t* operation) {
    DO("dsb");
    if (levels & L2) {
        *operation = GUARDED;
        L2_SYNC = 0;
    }
}

static void clean(void) {
    SET(DCCMVAC, CACHED);
    l2_line(&L2_CLEAN);
}

static void invalidate(void) {
    l2_line(&L2_INVALIDATE);
    SET(DCIMVAC, CACHED);
    DO("dsb");
}

static void flush_line(void) {
    SET(DCCIMVAC, CACHED);
    l2_line(&L2_FLUSH);
}

static void flush_all(void) {
    flush_l1();
    if (levels & L2) {
        l2_on_all_ways(&L2_FLUSH_WAYS);
    }
}

static void invalidate_all(void) {
    if (levels & L2) {
        l2_on_all_ways(&L2_INVALIDATE_WAYS);
    }
    EACH_SET_AND_WAY(DCISW);
}

// Fills the line's set, in each level, many times over.
static void evict(void) {
    for (unsigned n = 0; n < 320; ++n) {
        (void)REG(CROWD + n % 16 * 0x10000);
    }
}

static void look(void) { note(load(CACHED, 0)); }

// The guest does something to the line; the Secure world takes its segment, and does something too.
static void take_segment(Code guest, Code host) {
    prepare();
    guest();
    secure();
    TZ_DDR_RAM &= ~SEGMENT(GUARDED);
    SYNC();
    host();
    non_secure();
}

static void nothing(void) {}
static void dirty(void) { store(CACHED, 0x22); }

CASE(without_a_flush_the_guest_still_reads, "11 11 ns_data(8,80000020)") {
    take_segment(look, nothing);
    look();
    load(CACHED + 32, 0);
}

CASE(with_a_flush_it_aborts, "11 ns_data(8,80000000) bad") {
    take_segment(look, flush_all);
    look();
}

CASE(after_an_eviction_it_aborts, "11 ns_data(8,80000000) bad") {
    take_segment(look, evict);
    look();
}

CASE(a_secure_flush_by_address_misses_the_guests_line, "11 11") {
    take_segment(look, flush_line);
    look();
}

static void write_secret(void) {
    store(CACHED, 0x5EC);
    clean();
    note(REG(PAST_NS_LINES));
}

CASE(the_stale_line_hides_later_secrets, "11 5ec 11") {
    take_segment(look, write_secret);
    look();
}

static void lose_write_back(Code way_out) {
    take_segment(dirty, nothing);
    look();
    way_out();
    secure();
    note(REG(PAST_NS_LINES));
}

CASE(a_refused_clean_does_not_land, "22 11") { lose_write_back(clean); }
CASE(a_refused_eviction_does_not_land, "22 11") { lose_write_back(evict); }

CASE(a_secure_flush_writes_back_with_the_lines_security, "11") {
    take_segment(dirty, flush_all);
    secure();
    note(REG(PAST_NS_LINES));
}

CASE(a_write_to_the_stale_line_does_not_land, "11 22 11") {
    take_segment(look, nothing);
    dirty();
    look();
    flush_line();
    secure();
    note(REG(PAST_NS_LINES));
}

static void dirty_and(Code maintain) {
    prepare();
    dirty();
    maintain();
    secure();
    note(REG(PAST_NS_LINES));
    non_secure();
    look();
}

CASE(a_dirty_line_is_not_in_memory, "11 22") { dirty_and(nothing); }
CASE(cleaning_puts_it_there, "22 22") { dirty_and(clean); }
CASE(so_does_an_eviction, "22 22") { dirty_and(evict); }
CASE(so_does_a_guests_flush_of_everything, "22 22") { dirty_and(flush_all); }
CASE(invalidating_loses_it, "11 11") { dirty_and(invalidate); }
CASE(so_does_invalidating_everything, "11 11") { dirty_and(invalidate_all); }

CASE(secure_invalidation_reaches_both_worlds_lines, "11 11") {
    prepare();
    dirty();
    secure();
    dirty();
    invalidate_all();
    look();
    non_secure();
    look();
}

CASE(a_guest_cannot_discard_secure_lines, "11 22 22") {
    prepare();
    secure();
    dirty();
    note(REG(PAST_SECURE_LINES));
    non_secure();
    invalidate();
    invalidate_all();
    secure();
    look();
    flush_all();
    note(REG(PAST_SECURE_LINES));
}

CASE(a_guest_does_not_hit_secure_lines, "11 22") {
    prepare();
    secure();
    dirty();
    non_secure();
    look();
    secure();
    look();
}

CASE(dma_reads_memory_and_not_the_cache, "11 22") {
    prepare();
    secure();
    dirty();
    for (unsigned n = 0; n < 2; ++n) {
        dma_copy(DMA_SECURE_VIEW, SCRATCH, GUARDED, 0);
        note(REG(SCRATCH));
        clean();
    }
}

CASE(dma_writes_memory_and_not_the_cache, "11 11 33") {
    prepare();
    secure();
    look();
    REG(SCRATCH) = 0x33;
    dma_copy(DMA_SECURE_VIEW, GUARDED, SCRATCH, 0);
    look();
    invalidate();
    look();
}

CASE(a_late_write_back_undoes_dma, "0") {
    prepare();
    secure();
    dirty();
    REG(SCRATCH) = 0x33;
    dma_copy(DMA_SECURE_VIEW, GUARDED + 4, SCRATCH, 0);
    clean();
    note(REG(PAST_SECURE_LINES + 4));
}
