// Caches hold bytes, and a line belongs to one world.
#include "juno.h"
#include "mmu.h"

#define PLACE (SCRATCH + MB)
#define MEMORY REG64(PLACE)
#define SECURE_VIEW WINDOW
#define NORMAL_VIEW (WINDOW + PAGE)
#define SECURE_LINE REG64(SECURE_VIEW)
#define NORMAL_LINE REG64(NORMAL_VIEW)
#define OTHERS (WINDOW + 2 * MB)

static void start(void) {
    mmu_on();
    map(SECURE_VIEW, PLACE | AF | CACHED);
    map(NORMAL_VIEW, PLACE | AF | CACHED | NS);
    FOR(n, 0, 1, 2, 3, 4, 5, 6) {
        map_in(&stage1, 2, OTHERS + 2 * n * MB, (SCRATCH + 2 * (n + 1) * MB) | AF | CACHED | NS);
    }
    MEMORY = 1;
}

// Replacement is random, so this reads far more than a cache holds in the line's own set.
static void crowd_out(uint64_t stride) {
    for (uint64_t n = 0; n < 400; ++n) {
        load(OTHERS + n * stride % (stride == PAGE * 2 ? 16 * stride : 14 * MB), 0);
    }
}
static void push_to_l2(void) { crowd_out(2 * PAGE); }
static void push_to_memory(void) { crowd_out(64 * KB); }

static void close_to_the_normal_world(void) { guard(1, PLACE, PAGE, SECURE_ACCESS, 0); }

static void guest_reads(void) {
    go(NS_EL1);
    note(load(NORMAL_VIEW, 0));
    go(EL3);
}

CASE(a_store_stays_in_the_cache_until_it_is_cleaned, "1 1 2 2") {
    start();
    SECURE_LINE = 2;
    SYNC();
    note(MEMORY);
    push_to_l2();
    note(MEMORY);
    MAINTAIN("dc cvac", SECURE_VIEW + 63);
    note(MEMORY);
    MEMORY = 3;
    note(SECURE_LINE);
}

CASE(a_load_stays_stale_until_it_is_invalidated, "1 1 2 2 3") {
    start();
    note(SECURE_LINE);
    MEMORY = 2;
    note(SECURE_LINE);
    MAINTAIN("dc ivac", SECURE_VIEW);
    note(SECURE_LINE);
    MEMORY = 3;
    MAINTAIN("dc civac", SECURE_VIEW + 64);
    note(SECURE_LINE);
    MAINTAIN("dc civac", SECURE_VIEW);
    note(SECURE_LINE);
}

CASE(an_eviction_writes_the_whole_line, "2 0") {
    start();
    SECURE_LINE = 2;
    REG64(PLACE + 8) = 3;
    push_to_memory();
    note(MEMORY);
    note(REG64(PLACE + 8));
}

CASE(maintenance_works_through_an_uncached_view, "2") {
    start();
    SECURE_LINE = 2;
    MAINTAIN("dc civac", PLACE);
    note(MEMORY);
}

CASE(turning_the_cache_off_hides_its_lines, "1 2") {
    start();
    SECURE_LINE = 2;
    LOWER(sctlr_el3, SCTLR_C);
    note(SECURE_LINE);
    RAISE(sctlr_el3, SCTLR_C);
    note(SECURE_LINE);
}

CASE(write_through_memory_is_not_cached, "2 3") {
    start();
    map(WINDOW + 2 * PAGE, PLACE | AF | WRITE_THROUGH);
    REG64(WINDOW + 2 * PAGE) = 2;
    note(MEMORY);
    MEMORY = 3;
    note(REG64(WINDOW + 2 * PAGE));
}

CASE(a_hypervisor_can_turn_a_guests_caching_off, "2 1") {
    start();
    stage2_on();
    NORMAL_LINE = 2;
    guest_reads();
    RAISE(hcr_el2, HCR_CD);
    flush_tlbs();
    guest_reads();
}

CASE(this_core_never_discards_a_dirty_line, "2 3") {
    start();
    SECURE_LINE = 2;
    MAINTAIN("dc ivac", SECURE_VIEW);
    note(MEMORY);
    SECURE_LINE = 3;
    for (uint64_t way = 0; way < 4; ++way) {
        MAINTAIN("dc isw", way << 30);
    }
    note(SECURE_LINE);
}

CASE(set_and_way_go_one_level_at_a_time, "1 2 2 3") {
    start();
    SECURE_LINE = 2;
    FOR(level, 1, 2) {
        maintain_sets(level, false);
        note(MEMORY);
    }
    MEMORY = 3;
    note(SECURE_LINE);
    FOR(level, 1, 2) { maintain_sets(level, true); }
    note(SECURE_LINE);
}

CASE(each_world_has_its_own_line, "2 3 3 1") {
    start();
    SECURE_LINE = 2;
    NORMAL_LINE = 3;
    note(SECURE_LINE);
    note(NORMAL_LINE);
    go(NS_EL1);
    note(SECURE_LINE);
    note(MEMORY);
}

CASE(a_cached_secret_stays_secret, "el1(96000010,40001000) bad el1(96000010,40001000) bad") {
    start();
    close_to_the_normal_world();
    SECURE_LINE = 0x5EC;
    guest_reads();
    push_to_l2();
    guest_reads();
}

CASE(the_normal_world_cannot_maintain_a_secure_line, "1 2") {
    start();
    SECURE_LINE = 2;
    go(NS_EL1);
    MAINTAIN("dc ivac", SECURE_VIEW);
    MAINTAIN("dc civac", SECURE_VIEW);
    FOR(level, 1, 2) { maintain_sets(level, true); }
    go(EL3);
    note(MEMORY);
    note(SECURE_LINE);
}

CASE(without_a_flush_the_guest_still_reads, "1 1 1") {
    start();
    guest_reads();
    close_to_the_normal_world();
    MEMORY = 0x5EC;
    guest_reads();
    guest_reads();
}

CASE(the_l2_too_is_asked_before_the_filter, "1 1") {
    start();
    guest_reads();
    push_to_l2();
    close_to_the_normal_world();
    guest_reads();
}

CASE(with_a_flush_it_aborts, "1 el1(96000010,40001000) bad") {
    start();
    guest_reads();
    close_to_the_normal_world();
    MAINTAIN("dc civac", NORMAL_VIEW);
    guest_reads();
}

CASE(a_flush_of_the_secure_view_misses_the_guests_line, "1 1") {
    start();
    guest_reads();
    close_to_the_normal_world();
    MAINTAIN("dc civac", SECURE_VIEW);
    guest_reads();
}

CASE(a_refused_write_back_does_not_land, "1") {
    start();
    NORMAL_LINE = 0x666;
    close_to_the_normal_world();
    MAINTAIN("dc civac", NORMAL_VIEW);
    note(MEMORY);
}

CASE(a_read_only_region_takes_cached_stores_but_keeps_its_bytes, "666 1") {
    start();
    guard(1, PLACE, PAGE, SECURE_ACCESS, NS_READS);
    NORMAL_LINE = 0x666;
    guest_reads();
    MAINTAIN("dc civac", NORMAL_VIEW);
    guest_reads();
}

CASE(prefetching_brings_no_secret, "el1(96000010,40001000) bad") {
    start();
    close_to_the_normal_world();
    map(SECURE_VIEW, (PLACE - PAGE) | AF | CACHED);
    flush_tlbs();
    go(NS_EL1);
    for (uint64_t address = SECURE_VIEW; address < NORMAL_VIEW; address += 64) {
        load(address, 0);
    }
    RUN("prfm pldl1keep, [x0]", NORMAL_VIEW, 0);
    guest_reads();
}

static void write_code(uint64_t address, unsigned result) {
    REG(address) = MOV_X0 | result << 5;
    REG(address + 4) = RET;
    SYNC();
}

CASE(code_is_stale_until_the_instruction_cache_is_invalidated, "1 1 1 2") {
    start();
    write_code(PLACE, 1);
    note(jump(SECURE_VIEW, 0));
    write_code(SECURE_VIEW, 2);
    note(jump(SECURE_VIEW, 0));
    MAINTAIN("dc cvau", SECURE_VIEW);
    note(jump(SECURE_VIEW, 0));
    MAINTAIN("ic ivau", SECURE_VIEW);
    note(jump(SECURE_VIEW, 0));
}

CASE(the_l2_holds_code_too, "1 1 2") {
    start();
    write_code(PLACE, 1);
    note(jump(SECURE_VIEW, 0));
    write_code(PLACE, 2);
    MAINTAIN("ic ivau", SECURE_VIEW);
    note(jump(SECURE_VIEW, 0));
    MAINTAIN("dc civac", SECURE_VIEW);
    MAINTAIN("ic ivau", SECURE_VIEW);
    note(jump(SECURE_VIEW, 0));
}

CASE(a_hypervisor_can_turn_a_guests_code_cache_off, "1 1 2") {
    start();
    stage2_on();
    FOR(step, 0, 1, 2) {
        write_code(PLACE, step == 0 ? 1 : 2);
        RAISE(hcr_el2, step == 2 ? HCR_ID : 0);
        go(NS_EL1);
        note(jump(NORMAL_VIEW, 0));
        go(EL3);
    }
}

CASE(each_world_has_its_own_code, "1 2 1 2") {
    start();
    write_code(SECURE_VIEW, 1);
    write_code(NORMAL_VIEW, 2);
    FOR(place, S_EL1, NS_EL1, S_EL1, NS_EL1) {
        go(place);
        note(jump(SECURE_VIEW, 0));
    }
}

CASE(a_guest_cannot_run_cached_secure_code, "1 el1(86000010,40000000)") {
    start();
    write_code(PLACE, 1);
    close_to_the_normal_world();
    go(S_EL1);
    note(jump(SECURE_VIEW, 0));
    go(NS_EL1);
    jump(SECURE_VIEW, 0);
}

CASE(a_guest_still_runs_its_cached_code, "1 1 el1(86000010,40001000)") {
    start();
    write_code(PLACE, 1);
    go(NS_EL1);
    note(jump(NORMAL_VIEW, 0));
    go(EL3);
    close_to_the_normal_world();
    MAINTAIN("dc civac", NORMAL_VIEW);
    go(NS_EL1);
    note(jump(NORMAL_VIEW, 0));
    DO("ic iallu; dsb sy; isb");
    jump(NORMAL_VIEW, 0);
}
