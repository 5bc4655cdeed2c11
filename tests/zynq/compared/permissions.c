// Domains, access permissions, the access flag and execute-never. A word says what privileged code
// and User mode can do, and then what LDRT and STRT can: rwx/r-x/r-
#include "mmu.h"

OWN(load_as_user, "ldrt r1, [r0]")
OWN(store_as_user, "strt r1, [r0]")

enum { BX_LR = 0xE12FFF1E };

static void try(const char* letter, Routine* access) {
    const uint32_t before = exceptions;
    access(WINDOW, BX_LR);
    append(exceptions == before ? letter : "-");
}

static void try_all(void) {
    try("r", load);
    try("w", store);
    try("x", jump);
    append("/");
}

static void note_rights(void) {
    REG(SCRATCH) = BX_LR;
    quiet = true;
    say("");
    try_all();
    user();
    try_all();
    privileged();
    try("r", load_as_user);
    try("w", store_as_user);
    quiet = false;
}

typedef void Mapper(uint32_t, uint32_t, uint32_t);

static void note_each_ap(Mapper* mapper) {
    mmu_on();
    const unsigned all[] = {0, 1, 2, 3, 5, 6, 7};
    EACH(rights, all) {
        mapper(WINDOW, SCRATCH, UNCACHED | AP(*rights));
        note_rights();
    }
}

CASE(sections, "---/---/-- rwx/---/-- rwx/r-x/r- rwx/rwx/rw r-x/---/-- r-x/r-x/r- r-x/r-x/r-") {
    note_each_ap(map);
}

CASE(small_pages, "---/---/-- rwx/---/-- rwx/r-x/r- rwx/rwx/rw r-x/---/-- r-x/r-x/r- r-x/r-x/r-") {
    note_each_ap(map_page);
}

CASE(large_pages, "---/---/-- rwx/---/-- rwx/r-x/r- rwx/rwx/rw r-x/---/-- r-x/r-x/r- r-x/r-x/r-") {
    note_each_ap(map_large_page);
}

CASE(non_secure_pages,
     "---/---/-- rwx/---/-- rwx/r-x/r- rwx/rwx/rw r-x/---/-- r-x/r-x/r- r-x/r-x/r-") {
    non_secure();
    note_each_ap(map_page);
}

static Mapper* const mappers[] = {map, map_page, map_large_page};

CASE(execute_never, "rw-/rw-/rw prefetch(d,80000000) rw-/rw-/rw prefetch(f,80000000) "
                    "rw-/rw-/rw prefetch(f,80000000)") {
    mmu_on();
    EACH(mapper, mappers) {
        (*mapper)(WINDOW, SCRATCH, UNCACHED | OPEN | XN);
        note_rights();
        jump(WINDOW, 0);
    }
}

CASE(status_of_permission_faults, "data(d,80000001) data(80d,80000004) data(f,80000001) "
                                  "data(80f,80000004) data(f,80000001) data(80f,80000004)") {
    mmu_on();
    EACH(mapper, mappers) {
        (*mapper)(WINDOW, SCRATCH, UNCACHED | AP(0));
        load_byte(WINDOW + 1, 0);
        store(WINDOW + 4, 0);
    }
}

CASE(domains_need_no_flush, "r-x/---/-- ---/---/-- rwx/rwx/rw r-x/---/--") {
    mmu_on();
    map(WINDOW, SCRATCH, UNCACHED | AP(5) | DOMAIN(13));
    const uint32_t roles[] = {1, 0, 3, 1};
    EACH(role, roles) {
        SET(DACR, 1 | *role << 26);
        note_rights();
    }
}

CASE(a_manager_ignores_execute_never, "rwx/rwx/rw") {
    mmu_on();
    map_page(WINDOW, SCRATCH, UNCACHED | AP(0) | XN | DOMAIN(1));
    SET(DACR, 0xD);
    note_rights();
}

CASE(status_of_domain_faults, "data(59,80000000) data(859,80000000) data(6b,80000000) "
                              "data(67,80001000)") {
    mmu_on();
    map(WINDOW, SCRATCH, OPEN | DOMAIN(5));
    load(WINDOW, 0);
    store(WINDOW, 0);
    map_page(WINDOW, SCRATCH, OPEN | DOMAIN(6));
    load(WINDOW, 0);
    SET(DACR, 1 | 1 << 12);
    load(WINDOW + 0x1000, 0);
}

CASE(each_world_has_its_own_domains, "rwx/rwx/rw ---/---/-- rwx/rwx/rw") {
    mmu_on();
    map(WINDOW, SCRATCH, UNCACHED | OPEN | DOMAIN(1));
    SET(DACR, 5);
    note_rights();
    non_secure();
    mmu_on();
    note_rights();
    secure();
    note_rights();
}

CASE(with_the_access_flag,
     "---/---/-- rwx/---/-- ---/---/-- rwx/rwx/rw r-x/---/-- ---/---/-- r-x/r-x/r-") {
    RAISE(SCTLR, SCTLR_AFE);
    note_each_ap(map_page);
}

CASE(status_of_access_flag_faults, "data(3,80000000) prefetch(3,80000000) data(806,80000000) 7") {
    RAISE(SCTLR, SCTLR_AFE);
    mmu_on();
    map(WINDOW, SCRATCH, UNCACHED | AP(2));
    load(WINDOW, 0);
    jump(WINDOW, 0);
    map_page(WINDOW, SCRATCH, UNCACHED | AP(2));
    store(WINDOW, 0);
    page_table[0] |= BIT(4); // an entry that faulted is in no TLB
    SYNC();
    store(WINDOW, 7);
    note(REG(SCRATCH));
}

OWN(each_unprivileged_size, "ldrbt r1, [r0]; ldrsbt r1, [r0]; ldrht r1, [r0]; ldrsht r1, [r0]\n"
                            "strbt r1, [r0]; strht r1, [r0]; ldr r1, [r0]; strb r1, [r0]")
ARM(unprivileged_with_write_back, "ldrt r1, [r0], #4; strht r1, [r0], #2")

CASE(unprivileged_accesses_of_each_size, "6 80000000 8 80000004") {
    mmu_on();
    map(WINDOW, SCRATCH, UNCACHED | AP(1));
    quiet = true;
    each_unprivileged_size(WINDOW, 0);
    note(exceptions);
    note(unprivileged_with_write_back(WINDOW, 0));
    note(exceptions);
    map(WINDOW, SCRATCH, UNCACHED | AP(2));
    note(unprivileged_with_write_back(WINDOW, 0));
}

CASE(a_refused_store_changes_nothing, "data(80f,80001000) 5") {
    mmu_on();
    REG(SCRATCH + 0x1000) = 5;
    map_page(WINDOW, SCRATCH, UNCACHED | OPEN);
    map_page(WINDOW + 0x1000, SCRATCH + 0x1000, UNCACHED | AP(7));
    store(WINDOW + 0xFFE, ~0U);
    note(REG(SCRATCH + 0x1000));
}

OWN(drop_privilege, "cps #0x10; mov r0, #7")

CASE(rights_follow_the_mode_at_once, "prefetch bad") {
    mmu_on();
    map(WINDOW, RAM, WRITE_BACK | AP(1));
    quiet = true;
    const uint32_t result = jump((uint32_t)drop_privilege - RAM + WINDOW, 0);
    say(exceptions == 1 ? "prefetch" : "none");
    note(result);
}
