// Four cores: power, coherence, events and broadcast maintenance.
#include "gic.h"
#include "juno.h"
#include "mmu.h"

#define SHARED(n) REG64(WINDOW + 64 * (n))

static Code volatile jobs[4];
static volatile uint32_t starts[4];

static void work(void) {
    const unsigned core = this_core();
    ++starts[core];
    mmu_on();
    for (;;) {
        while (!jobs[core]) {
            DO("wfe");
        }
        jobs[core]();
        go(EL3);
        jobs[core] = 0;
    }
}

static void begin(unsigned core, Code job) {
    jobs[core] = job;
    DO("dsb sy; sev");
}

static void await(unsigned core) {
    while (jobs[core]) {
    }
}

static void on(unsigned core, Code job) {
    begin(core, job);
    await(core);
}

static void on_all(Code job) {
    FOR(core, 1, 2, 3) { begin(core, job); }
    job();
    FOR(core, 1, 2, 3) { await(core); }
}

static void nothing(void) {}

static void start(unsigned cores) {
    mmu_on();
    map(WINDOW, SCRATCH | AF | CACHED);
    for (unsigned core = 1; core < cores; ++core) {
        start_core(core, work);
        on(core, nothing);
    }
}

static void introduce(void) {
    note(GET(mpidr_el1));
    note(GICD_ITARGETSR(0));
}

CASE(each_core_knows_itself, "80000100 1 80000101 2 80000102 4 80000103 8") {
    start(4);
    introduce();
    FOR(core, 1, 2, 3) { on(core, introduce); }
}

CASE(cores_are_off_until_asked_for, "0 1 0") {
    mmu_on();
    FOR(core, 1, 3) { core_function[core] = work; }
    start_core(2, work);
    on(2, nothing);
    FOR(core, 1, 2, 3) { note(starts[core]); }
}

static void read_shared(void) { note(SHARED(0)); }
static void add_one(void) { ++SHARED(0); }

CASE(data_caches_are_coherent, "0 1 1 2 2 0") {
    start(4);
    on(1, read_shared);
    add_one();
    on(1, read_shared);
    on(2, read_shared);
    on(3, add_one);
    read_shared();
    on(2, read_shared);
    note(REG64(SCRATCH));
}

CASE(maintenance_by_address_reaches_other_cores, "0 1 7") {
    start(2);
    on(1, add_one);
    FOR(level, 1, 2) { maintain_sets(level, true); }
    note(REG64(SCRATCH));
    MAINTAIN("dc civac", WINDOW);
    note(REG64(SCRATCH));
    REG64(SCRATCH) = 7;
    on(1, read_shared);
}

ROUTINE(add_atomically, "1: ldxr x2, [x0]; add x2, x2, #1; stxr w3, x2, [x0]; cbnz w3, 1b\n"
                        "subs x1, x1, #1; b.ne 1b")
// The store that frees the lock is all that wakes those who wait for it.
ROUTINE(add_under_lock, "1: sevl; 2: wfe; 3: ldaxr w2, [x0]; cbnz w2, 2b; stxr w2, w1, [x0]\n"
                        "cbnz w2, 3b; ldr x2, [x0, #64]; add x2, x2, #1; str x2, [x0, #64]\n"
                        "stlr wzr, [x0]; subs x1, x1, #1; b.ne 1b")

static void count_atomically(void) { add_atomically(WINDOW, 0x400); }
static void count_under_lock(void) { add_under_lock(WINDOW, 0x400); }
static void count_in_own_word(void) {
    volatile uint64_t* word = &REG64(WINDOW + 8 * this_core());
    for (unsigned n = 0; n < 0x400; ++n) {
        ++*word;
    }
}

CASE(exclusives_lose_no_update, "1000") {
    start(4);
    on_all(count_atomically);
    note(SHARED(0));
}

CASE(a_spinlock_sleeps_and_wakes, "1000") {
    start(4);
    on_all(count_under_lock);
    note(SHARED(1));
}

CASE(neighbours_in_one_line_lose_nothing, "400 400 400 400") {
    start(4);
    on_all(count_in_own_word);
    FOR(core, 0, 1, 2, 3) { note(REG64(WINDOW + 8 * core)); }
}

static void write_the_same(void) { SHARED(0) = SHARED(0); }
static void write_elsewhere(void) { SHARED(1) = 1; }

CASE(only_a_store_to_its_line_ends_a_reservation, "0 0 0 1") {
    start(2);
    FOR(job, (uint64_t)read_shared, (uint64_t)write_elsewhere, (uint64_t)write_the_same) {
        RUN("ldxr x0, [x1]", 0, WINDOW);
        on(1, (Code)job);
        note(RUN("stxr w0, xzr, [x1]", 0, WINDOW));
    }
}

static void look(void) { note(load(WINDOW + PAGE + 8, 0)); }
static void look_as_guest(void) {
    go(NS_EL1);
    look();
}
static void remap(unsigned n) { map(WINDOW + PAGE, frame(n) | AF | UNCACHED); }

CASE(only_a_broadcast_reaches_other_tlbs, "1 1 2 2") {
    start(3);
    remap(1);
    on(1, look);
    remap(2);
    DO("tlbi alle3; dsb sy");
    on(1, look);
    MAINTAIN("tlbi vae3is", (WINDOW + PAGE) >> 12);
    on(1, look);
    on(2, look);
}

CASE(a_hypervisor_can_force_the_broadcast, "1 1 2") {
    start(2);
    remap(1);
    on(1, look_as_guest);
    remap(2);
    FOR(hcr, 0, HCR_FB) {
        RAISE(hcr_el2, hcr);
        go(NS_EL1);
        DO("tlbi vmalle1; dsb sy");
        go(EL3);
        on(1, look_as_guest);
    }
}

static void watch_the_mapping(void) {
    note(RUN("1: ldr x0, [x1]; cmp x0, #1; b.eq 1b", 0, WINDOW + PAGE + 8));
}

CASE(a_broadcast_reaches_a_core_in_a_loop, "2") {
    start(2);
    remap(1);
    begin(1, watch_the_mapping);
    spin(5000);
    remap(2);
    DO("tlbi alle3is; dsb sy");
    await(1);
}

static void call(void) { note(jump(WINDOW, 0)); }
static void write_code(unsigned result) {
    SHARED(0) = (uint64_t)RET << 32 | MOV_X0 | result << 5;
    MAINTAIN("dc cvau", WINDOW);
}

CASE(only_a_broadcast_reaches_other_instruction_caches, "1 1 2 3") {
    start(2);
    write_code(1);
    on(1, call);
    write_code(2);
    DO("ic iallu; dsb sy");
    on(1, call);
    DO("ic ialluis; dsb sy");
    on(1, call);
    write_code(3);
    MAINTAIN("ic ivau", WINDOW);
    on(1, call);
}

static void sleep_until_interrupted(void) {
    gic_on();
    enable_interrupt(3, GROUP0, 0);
    RAISE(scr_el3, SCR_FIQ);
    DO("wfi; msr daifclr, #1; isb");
    note(this_core());
}

CASE(an_interrupt_wakes_only_its_target, "fiq3(3) 3 fiq3(3) 1") {
    start(4);
    FOR(core, 1, 2, 3) { begin(core, sleep_until_interrupted); }
    spin(20000);
    FOR(core, 3, 1) {
        GICD_SGIR = BIT(16 + core) | 3;
        await(core);
    }
}

static void power_down(void) {
    const unsigned core = this_core();
    SET(tpidr_el3, 7);
    SHARED(0) = 1;
    maintain_sets(1, true);
    SHARED(1) = 2;
    set_power(core, POWER_OFF);
    jobs[core] = 0;
    DO("dsb sy; wfi");
    say("still_on");
}

static void note_register(void) { note(GET(tpidr_el3)); }

CASE(a_core_that_is_switched_off_loses_its_registers_and_its_cache, "2 0 1 0") {
    start(2);
    on(1, power_down);
    spin(5000);
    start_core(1, work);
    on(1, nothing);
    note(starts[1]);
    on(1, note_register);
    note(SHARED(0));
    note(SHARED(1));
}

static void suspend(void) {
    gic_on();
    enable_interrupt(3, GROUP0, 0);
    set_power(this_core(), POWER_SLEEP);
    jobs[this_core()] = 0;
    DO("dsb sy; wfi");
    say("still_on");
}

CASE(an_interrupt_restarts_a_suspended_core, "1 2") {
    start(2);
    on(1, suspend);
    spin(5000);
    note(starts[1]);
    GICD_SGIR = BIT(16 + 1) | 3;
    on(1, nothing);
    note(starts[1]);
}

CASE(a_core_can_reset_itself, "7 0 0") {
    if (boots == 1) {
        SET(tpidr_el3, 7);
        note_register();
        mmu_on();
        SET(rmr_el3, 3);
        DO("wfi");
    }
    note_register();
    note(GET(rmr_el3) & 2);
}

CASE(the_event_stream_ends_each_wfe, "8 8") {
    enum { STREAM = BIT(2), OF_BIT_7 = 7 << 4 };
    FOR(place, NS_EL1, EL2) {
        go(place);
        SET(cntkctl_el1, place == EL2 ? 0 : STREAM | OF_BIT_7);
        if (place == EL2) {
            RAISE(cnthctl_el2, STREAM | OF_BIT_7);
        }
        DO("sevl; wfe; wfe");
        const uint64_t before = GET(cntvct_el0);
        DO(".rept 8; wfe; .endr");
        note((GET(cntvct_el0) - before + 128) / 256);
    }
}
