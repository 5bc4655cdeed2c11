// What one core does to the other.
#include "cases.h"

enum { ROUNDS = 500, MHU0_IRQ = 6 };

static volatile uint32_t flag, counter, wakes;

static void await(uint32_t value) {
    while (flag != value) {
    }
}

static void delay(unsigned rounds) {
    while (rounds-- != 0) {
        DO("nop");
    }
}

static void introduce(void) {
    note(CPU_IDENTITY);
    note(GET(msp) >> 12);
    flag = 1;
}

CASE(cpu1_waits_until_released, "2 0 1 30005 0") {
    note(CPUWAIT);
    delay(1000);
    note(flag);
    start_cpu1(introduce);
    await(1);
    note(CPU_IDENTITY);
}

static void count_events(void) {
    DO("sev; wfe");
    flag = 1;
    for (;;) {
        DO("wfe");
        ++wakes;
    }
}

CASE(sev_wakes_the_other_core_once, "0 1 2") {
    start_cpu1(count_events);
    await(1);
    for (unsigned n = 0; n < 3; ++n) {
        delay(500);
        note(wakes);
        DO("sev");
    }
}

static void signal_late(void) {
    delay(500);
    flag = 1;
    DO("sev");
}

CASE(wfe_sleeps_until_the_other_core_signals, "1") {
    DO("sev; wfe");
    start_cpu1(signal_late);
    DO("wfe");
    note(flag);
}

static void add_all(volatile uint32_t* word) {
    for (unsigned n = 0; n < ROUNDS; ++n) {
        __atomic_fetch_add(word, 1, __ATOMIC_SEQ_CST);
        delay(n % 3);
    }
}

// With the SAU's default, the Non-secure alias reaches the same Secure word.
static void add_through_alias(void) {
    flag = 1;
    add_all(&REG((uint32_t)&counter - 0x10000000));
    flag = 2;
}

CASE(a_shared_counter_is_exact, "3e8") {
    start_cpu1(add_through_alias);
    await(1);
    add_all(&counter);
    await(2);
    note(counter);
}

static void store_same_value(void) {
    await(1);
    counter = 0;
    flag = 2;
}

CASE(a_foreign_store_breaks_a_reservation, "1") {
    uint32_t failed;
    start_cpu1(store_same_value);
    __asm__ volatile("ldrex %0, %1" : "=r"(failed) : "Q"(counter));
    flag = 1;
    await(2);
    __asm__ volatile("strex %0, %2, %1" : "=&r"(failed), "=Q"(counter) : "r"(1));
    note(failed);
}

static uint32_t returning(uint32_t value) { return 0x47702000 | value; } // movs r0, #value; bx lr

CASE(code_is_rewritten_through_either_alias, "1 2 3 3") {
    const uint32_t writes[] = {SCRATCH, SCRATCH_NS_ALIAS, SCRATCH};
    for (unsigned n = 0; n < 3; ++n) {
        REG(writes[n]) = returning(n + 1);
        SYNC();
        note(call((Code)(SCRATCH + 1), 0, 0));
    }
    note(call((Code)(SCRATCH_NS_ALIAS + 1), 0, 0));
}

CASE(code_rewrites_its_next_instruction, "7") {
    REG(SCRATCH) = 0xBF006081;     // str r1, [r0, #8]; nop
    REG(SCRATCH + 4) = 0x8F6FF3BF; // isb
    REG(SCRATCH + 8) = returning(1);
    SYNC();
    note(call((Code)(SCRATCH + 1), SCRATCH, returning(7)));
}

static void run_until_changed(void) {
    while (call((Code)(SCRATCH + 1), 0, 0) == 1) {
        flag = 1;
        SYNC();
    }
    note(call((Code)(SCRATCH + 1), 0, 0));
    flag = 2;
}

CASE(code_is_rewritten_by_the_other_core, "9") {
    REG(SCRATCH) = returning(1);
    start_cpu1(run_until_changed);
    await(1);
    REG(SCRATCH_NS_ALIAS) = returning(9);
    await(2);
}

static void take_message(void) {
    note(CPU_IDENTITY);
    note(REG(0x50003010));
    REG(0x50003018) = 15;
    flag = 2;
}

static void listen(void) {
    secure_irq(MHU0_IRQ, 0, take_message);
    flag = 1;
}

CASE(a_message_interrupts_only_its_core, "1 5 0") {
    start_cpu1(listen);
    await(1);
    REG(0x50003014) = 5;
    await(2);
    note(ISPR);
}

static void note_cycle_counter(void) {
    note(DWT_CYCCNT);
    flag = 1;
}

CASE(each_core_has_its_cycle_counter, "0 1") {
    DEMCR = BIT(24);
    DWT_CTRL = 1;
    start_cpu1(note_cycle_counter);
    await(1);
    note(DWT_CYCCNT > 10);
}

static void watch_word(void) {
    while (REG(SCRATCH) == 1) {
        flag = 1;
    }
    note(REG(SCRATCH));
    flag = 2;
}

CASE(an_mpc_change_reaches_the_other_core, "0") {
    REG(SCRATCH) = 1;
    start_cpu1(watch_word);
    await(1);
    give_away_bank(2);
    await(2);
}
