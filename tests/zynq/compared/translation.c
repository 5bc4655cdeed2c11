// Which table is asked, in each world; invalidation; and translation on request.
#include "mmu.h"

KEPT static volatile uint32_t other_table[4096] __attribute__((aligned(0x4000)));

// In the other table the window shows the second megabyte, not the first.
static void make_two_tables(uint32_t address, uint32_t attributes) {
    map(address, SCRATCH, attributes);
    for (unsigned n = 0; n < COUNT(table); ++n) {
        other_table[n] = table[n];
    }
    other_table[address / MB] += MB;
    REG(SCRATCH) = 1;
    REG(SCRATCH + MB) = 2;
}

CASE(ttbcr_divides_the_addresses, "11 12 12 12 12 12 12 12") {
    mmu_on();
    SET(TTBR1, other_table);
    make_two_tables(WINDOW, OPEN | UNCACHED);
    for (unsigned n = 0; n < 8; ++n) {
        // The image may start at the boundary.
        const uint32_t boundary = WINDOW >> (n == 0 ? 0 : n - 1);
        const uint32_t below = boundary - MB, above = boundary + 2 * MB;
        map(below, SCRATCH, OPEN | UNCACHED);
        map(above, SCRATCH, OPEN | UNCACHED);
        other_table[below / MB] = other_table[above / MB] = other_table[WINDOW / MB];
        SET(TTBCR, n);
        flush_tlb();
        note(load(below, 0) << 4 | load(above, 0));
    }
}

CASE(a_short_first_table_needs_less_alignment, "2") {
    mmu_on();
    make_two_tables(0, OPEN | UNCACHED);
    other_table[32] = other_table[0];
    other_table[0] = 0;
    SET(TTBR1, table);
    SET(TTBCR, 7);
    SET(TTBR0, &other_table[32]);
    flush_tlb();
    note(load(0, 0));
}

CASE(ttbcr_can_forbid_walks, "1 data(5,0) bad 1") {
    mmu_on();
    make_two_tables(0, OPEN | UNCACHED);
    map(WINDOW, SCRATCH, OPEN | UNCACHED);
    SET(TTBR1, table);
    SET(TTBCR, 7);
    note(load(0, 0));
    SET(TTBCR, 7 | BIT(4));
    flush_tlb();
    note(load(0, 0));
    note(load(WINDOW, 0));
}

static void switch_to(uint32_t asid, volatile uint32_t* first_table) {
    SET(CONTEXTIDR, 0);
    SET(TTBR0, first_table);
    SET(CONTEXTIDR, asid);
}

CASE(asids_need_no_flush, "1 2 1 2") {
    mmu_on();
    make_two_tables(WINDOW, OPEN | UNCACHED | NOT_GLOBAL);
    for (unsigned n = 0; n < 4; ++n) {
        switch_to(1 + n % 2, n % 2 ? other_table : table);
        note(load(WINDOW, 0));
    }
}

static void move_window(void) {
    note(load(WINDOW, 0));
    table[WINDOW / MB] += MB;
    DO("dsb");
}

#define INVALIDATE(operation, value)                                                               \
    move_window();                                                                                 \
    SET(operation, value);                                                                         \
    SYNC()

CASE(each_way_to_invalidate, "0 1 2 3 4 5 6 7 8 9") {
    mmu_on();
    SET(CONTEXTIDR, 0x1234);
    map(WINDOW, SCRATCH, OPEN | UNCACHED | NOT_GLOBAL);
    for (unsigned n = 0; n < 10; ++n) {
        REG(SCRATCH + n * MB) = n;
    }
    INVALIDATE(TLBIALL, 0);
    INVALIDATE(TLBIMVA, WINDOW | 0x34);
    INVALIDATE(TLBIMVA, WINDOW | 0x55034); // any page of the section
    INVALIDATE(TLBIASID, 0x34);
    INVALIDATE(TLBIMVAA, WINDOW);
    INVALIDATE(TLBIALLIS, 0);
    INVALIDATE(TLBIMVAIS, WINDOW | 0x34);
    INVALIDATE(TLBIASIDIS, 0x34);
    INVALIDATE(TLBIMVAAIS, WINDOW);
    move_window();
}

CASE(a_global_entry_goes_with_any_asid, "1 2") {
    mmu_on();
    make_two_tables(WINDOW, OPEN | UNCACHED);
    INVALIDATE(TLBIMVA, WINDOW | 0x77);
    move_window();
}

CASE(each_world_has_its_own_table, "1 2 1 1 2") {
    make_two_tables(WINDOW, OPEN | UNCACHED);
    mmu_on();
    note(load(WINDOW, 0));
    non_secure();
    mmu_on();
    SET(TTBR0, other_table);
    flush_tlb();
    note(load(WINDOW, 0));
    note(in_monitor(load, WINDOW, 0));
    secure();
    note(load(WINDOW, 0));
    non_secure();
    note(load(WINDOW, 0));
}

CASE(each_world_has_its_own_enable, "2 1 2") {
    make_two_tables(SCRATCH, OPEN | UNCACHED);
    mmu_on();
    SET(TTBR0, other_table);
    flush_tlb();
    note(load(SCRATCH, 0));
    non_secure();
    note(load(SCRATCH, 0));
    note(in_monitor(load, SCRATCH, 0));
}

CASE(each_world_has_its_own_fault_registers, "data(5,80000000) ns_data(805,80000004) 5 80000000") {
    mmu_on();
    load(WINDOW, 0);
    non_secure();
    mmu_on();
    store(WINDOW + 4, 0);
    secure();
    note(GET(DFSR));
    note(GET(DFAR));
}

CASE(mmu_faults_never_go_to_the_monitor, "ns_data(5,80000000) ns_prefetch(5,80000000)") {
    SET(SCR, SCR_EA);
    non_secure();
    mmu_on();
    load(WINDOW, 0);
    jump(WINDOW, 0);
}

CASE(a_fault_of_the_monitor_is_secure, "data(5,80000000)") {
    mmu_on();
    non_secure();
    in_monitor(load, WINDOW, 0);
}

// The GIC shows the security of an access: only a Secure one reads the groups.
CASE(the_ns_attribute, "f0 0 0 f0 0") {
    const uint32_t distributor = private_region + 0x1000, groups = 0x1084;
    ICDISR(32) = 0xF0;
    mmu_on();
    map(WINDOW, private_region, OPEN);
    note(load(WINDOW + groups, 0));
    map(WINDOW, private_region, OPEN | NS);
    note(load(WINDOW + groups, 0));
    map_page(WINDOW + 0x1000, distributor, OPEN | NS);
    note(load(WINDOW + groups, 0));
    map_page(WINDOW + 0x1000, distributor, OPEN);
    note(load(WINDOW + groups, 0));
    non_secure();
    mmu_on();
    note(load(WINDOW + groups, 0));
}

ARM(high_vectors, "nop; nop; mov r0, pc; movs pc, lr")
ARM(call, "svc 0")

CASE(high_vectors_override_vbar, "ffff0010") {
    mmu_on();
    for (unsigned offset = 0; offset < 16; offset += 4) {
        REG(SCRATCH + offset) = REG((uint32_t)high_vectors + offset);
    }
    map_page(0xFFFF0000, SCRATCH, OPEN | UNCACHED);
    RAISE(SCTLR, SCTLR_V);
    note(call(0, 0));
}

CASE(tables_can_be_big_endian, "2") {
    mmu_on();
    make_two_tables(WINDOW, OPEN | UNCACHED);
    LOWER(SCTLR, SCTLR_M);
    EACH(entry, other_table) { *entry = __builtin_bswap32(*entry); }
    SET(TTBR0, other_table);
    flush_tlb();
    RAISE(SCTLR, SCTLR_EE | SCTLR_M);
    note(load(WINDOW, 0));
}

// The PAR's address and its NS, supersection and fault bits; or all of it after a fault.
static void note_par(void) {
    const uint32_t par = GET(PAR);
    note_address(par & 1 ? par : par & 0xFFFFF203);
}

#define ASK(operation, address)                                                                    \
    SET(operation, address);                                                                       \
    note_par()

CASE(address_translation, "ram+1005000 ram+1205200 b ram+1007000 f ram+1000002") {
    ASK(ATS1CPR, SCRATCH + 0x5678);
    mmu_on();
    map(WINDOW, SCRATCH + 2 * MB, OPEN | NS);
    ASK(ATS1CPR, WINDOW + 0x5678);
    ASK(ATS1CPR, WINDOW + MB);
    map_page(WINDOW, SCRATCH + 0x7000, OPEN);
    ASK(ATS1CUW, WINDOW + 0x678);
    ASK(ATS1CPW, WINDOW + 0x1000);
    map(WINDOW + 3 * MB, SCRATCH, OPEN | SUPERSECTION);
    ASK(ATS1CPR, WINDOW + 0x345678);
}

CASE(address_translation_checks_rights, "ram+1000000 ram+1000000 ram+1000000 1b "
                                        "ram+1000000 1b 1b 1b 13 0") {
    mmu_on();
    for (unsigned rights = 2; rights <= 5; rights += 3) {
        map(WINDOW, SCRATCH, AP(rights));
        ASK(ATS1CPR, WINDOW);
        ASK(ATS1CPW, WINDOW);
        ASK(ATS1CUR, WINDOW);
        ASK(ATS1CUW, WINDOW);
    }
    map(WINDOW, SCRATCH, OPEN | DOMAIN(3));
    ASK(ATS1CPR, WINDOW);
    note(GET(DFSR));
}

CASE(translation_for_the_other_world, "ram+1100200 ram+1000000 ram+1100200 ram+1100200 1b") {
    make_two_tables(WINDOW, AP(1));
    mmu_on();
    non_secure();
    mmu_on();
    SET(TTBR0, other_table);
    flush_tlb();
    ASK(ATS1CPR, WINDOW);
    secure();
    ASK(ATS1CPR, WINDOW);
    ASK(ATS12NSOPR, WINDOW);
    ASK(ATS12NSOPW, WINDOW);
    ASK(ATS12NSOUR, WINDOW);
}
