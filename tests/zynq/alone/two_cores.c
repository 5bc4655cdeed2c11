// Both cores at work: exclusives, coherence and broadcast maintenance.
#include "mmu.h"
#include "zynq.h"

static Code volatile errand;

static void run_errands(void) {
    for (;;) {
        while (!errand) {
        }
        errand();
        errand = 0;
    }
}

static void begin_on_cpu1(Code function) {
    if (!cpu1_function) {
        start_cpu1(run_errands);
    }
    DO("dsb");
    errand = function;
}

static void await_cpu1(void) {
    while (errand) {
    }
}

static void on_cpu1(Code function) {
    begin_on_cpu1(function);
    await_cpu1();
}

static volatile uint32_t actlr;
static void join(void) { join_coherence(actlr); }

static void both_join(uint32_t with_actlr, uint32_t attributes) {
    actlr = with_actlr;
    map(WINDOW, SCRATCH, OPEN | attributes);
    join();
    on_cpu1(join);
}

// Each adds one to the word at r0, r1 times.
ARM(add_plainly, "1: ldr r2, [r0]; add r2, #1; str r2, [r0]; subs r1, #1; bne 1b")
ARM(add_atomically, "1: ldrex r2, [r0]; add r2, #1; strex r3, r2, [r0]; cmp r3, #0; bne 1b\n"
                    "subs r1, #1; bne 1b")
THUMB(add_pair, "push {r4}; 1: ldrexd r2, r3, [r0]; adds r2, #1; subs r3, #1\n"
                "strexd r4, r2, r3, [r0]; cmp r4, #0; bne 1b; subs r1, #1; bne 1b; pop {r4}")
ARM(add_under_lock, "add r12, r0, #64; 1: ldrex r2, [r12]; cmp r2, #0; wfene; bne 1b\n"
                    "strex r2, r1, [r12]; cmp r2, #0; bne 1b; dmb\n"
                    "ldr r3, [r0]; add r3, #1; str r3, [r0]\n"
                    "dmb; str r2, [r12]; dsb; sev; subs r1, #1; bne 1b")
ARM(add_under_swap, "add r12, r0, #64; 1: .inst 0xE10C2091; cmp r2, #0; bne 1b; dmb\n" // swp
                    "ldr r3, [r0]; add r3, #1; str r3, [r0]\n"
                    "dmb; str r2, [r12]; subs r1, #1; bne 1b")

enum { TURNS = 0x400 };
static Routine* volatile adder;

static void add(void) {
    RAISE(SCTLR, SCTLR_SW);
    adder(WINDOW, TURNS);
}

static uint32_t race(Routine* routine) {
    REG(WINDOW) = 0;
    adder = routine;
    begin_on_cpu1(add);
    add();
    await_cpu1();
    return REG(WINDOW);
}

// The plain race shows that the cores really meet.
static void race_in_each_way(uint32_t attributes) {
    both_join(ACTLR_SMP | ACTLR_FW, attributes);
    note(race(add_plainly) < 2 * TURNS);
    note(race(add_atomically));
    note(race(add_pair));
    note(REG(WINDOW + 4));
    note(race(add_under_lock));
    note(race(add_under_swap));
}

CASE(cached_counters, "1 800 800 fffff800 800 800") { race_in_each_way(WRITE_BACK | SHARED); }
CASE(uncached_counters, "1 800 800 fffff800 800 800") { race_in_each_way(UNCACHED | SHARED); }

CASE(counters_with_the_l2, "1 800 800 fffff800 800 800") {
    l2_on();
    race_in_each_way(WRITE_BACK | SHARED);
}

ARM(load_exclusive, "ldrex r0, [r0]")
ARM(store_exclusive, "strex r2, r1, [r0]; mov r0, r2")

static void look(void) { note(load(WINDOW, 0)); }
static void rewrite(void) { store(WINDOW, REG(WINDOW)); }
static void write_elsewhere(void) { store(WINDOW + 0x1000, 1); }
static void write_two(void) { store(WINDOW, 2); }

static void interfere(uint32_t attributes) {
    both_join(ACTLR_SMP, attributes);
    const Code deeds[] = {rewrite, write_elsewhere};
    EACH(deed, deeds) {
        load_exclusive(WINDOW, 0);
        on_cpu1(*deed);
        note(store_exclusive(WINDOW, 1));
    }
}

CASE(even_a_store_of_the_same_value_breaks_a_reservation, "1 0") { interfere(WRITE_BACK | SHARED); }
CASE(and_so_it_does_uncached, "1 0") { interfere(UNCACHED | SHARED); }

static void exchange(uint32_t with_actlr, uint32_t attributes) {
    both_join(with_actlr, attributes);
    on_cpu1(look);
    store(WINDOW, 1);
    on_cpu1(look);
    on_cpu1(write_two);
    look();
}

CASE(with_smp_the_caches_agree, "0 1 2 531") {
    exchange(ACTLR_SMP, WRITE_BACK | SHARED);
    note(SCU_CONFIGURATION);
}

CASE(without_smp_they_do_not, "0 0 1 501") {
    exchange(0, WRITE_BACK);
    note(SCU_CONFIGURATION);
}

CASE(without_smp_shared_memory_is_not_cached, "0 1 2") { exchange(0, WRITE_BACK | SHARED); }

static void join_without_scu(void) {
    SET(ACTLR, ACTLR_SMP);
    caches_on();
}

CASE(without_the_scu_they_do_not_agree_either, "0 0") {
    map(WINDOW, SCRATCH, OPEN | WRITE_BACK | SHARED);
    join_without_scu();
    on_cpu1(join_without_scu);
    on_cpu1(look);
    store(WINDOW, 1);
    on_cpu1(look);
}

static void broadcast_tlb_maintenance(uint32_t with_actlr) {
    REG(SCRATCH + MB) = 1;
    both_join(with_actlr, UNCACHED);
    on_cpu1(look);
    table[WINDOW / MB] += MB;
    flush_tlb();
    on_cpu1(look);
    SET(TLBIMVAIS, WINDOW);
    on_cpu1(look);
}

CASE(fw_broadcasts_tlb_maintenance, "0 0 1") { broadcast_tlb_maintenance(ACTLR_SMP | ACTLR_FW); }
CASE(without_fw_tlb_maintenance_is_local, "0 0 0") { broadcast_tlb_maintenance(ACTLR_SMP); }

// The word shows through to memory in the other world's uncached access.
static void broadcast_clean(uint32_t with_actlr) {
    both_join(with_actlr, WRITE_BACK | SHARED);
    map(WINDOW + MB, SCRATCH, OPEN | UNCACHED | NS);
    on_cpu1(write_two);
    EACH_SET_AND_WAY(DCCSW);
    note(REG(WINDOW + MB));
    SET(DCCMVAC, WINDOW);
    DO("dsb");
    note(REG(WINDOW + MB));
}

CASE(fw_broadcasts_cleaning_by_address, "0 2") { broadcast_clean(ACTLR_SMP | ACTLR_FW); }
CASE(without_fw_cleaning_is_local, "0 0") { broadcast_clean(ACTLR_SMP); }

static void run(void) {
    DO("isb");
    note(jump(WINDOW, 0));
}

static void broadcast_new_code(uint32_t with_actlr) {
    REG(SCRATCH) = 0xE3A00001;     // mov r0, #1
    REG(SCRATCH + 4) = 0xE12FFF1E; // bx lr
    both_join(with_actlr, WRITE_BACK | SHARED);
    on_cpu1(run);
    for (unsigned n = 0; n < 2; ++n) {
        REG(WINDOW) += 1;
        SET(DCCMVAU, WINDOW);
        DO("dsb");
        SET(ICIALLU, 0);
        on_cpu1(run);
        execute(MCR | (n == 0 ? ICIMVAU : ICIALLUIS), WINDOW);
        on_cpu1(run);
    }
}

CASE(fw_broadcasts_instruction_maintenance, "1 1 2 2 3") {
    broadcast_new_code(ACTLR_SMP | ACTLR_FW);
}

CASE(without_fw_old_code_runs_on, "1 1 1 1 1") { broadcast_new_code(ACTLR_SMP); }
