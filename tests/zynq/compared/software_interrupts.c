// SGIs and the routing of interrupts between the cores.
#include "cases.h"

static volatile uint32_t ready, received, count;

static void acknowledge(struct Frame* frame) {
    const uint32_t id = ICCIAR;
    ICCEOIR = id;
    received = received << 12 | id;
    ++count;
    go_on(frame);
}

static void listen(void) {
    gic_on(ENABLE_S);
    DO("cpsie i");
    ready = 1;
}

static void start_listener(void) {
    handlers[INTERRUPT] = acknowledge;
    start_cpu1(listen);
    wait_for(&ready, 1);
    gic_on(ENABLE_S);
}

static void note_own_interrupt(void) {
    SYNC();
    spin(20);
    const uint32_t id = ICCIAR;
    note(id);
    if (id != SPURIOUS) {
        ICCEOIR = id;
    }
}

CASE(to_oneself, "0 f 3ff") {
    gic_on(ENABLE_S);
    ICDSGIR = SGI_TO_SELF | 15;
    ICDSGIR = BIT(16) | 0;
    for (unsigned n = 0; n < 3; ++n) {
        note_own_interrupt();
    }
}

CASE(to_the_other_core, "5006 3ff") {
    start_listener();
    ICDSGIR = BIT(17) | 5;
    wait_for(&count, 1);
    ICDSGIR = SGI_TO_OTHERS | 6;
    wait_for(&count, 2);
    note(received);
    note_own_interrupt();
}

CASE(to_both_cores, "7 7") {
    start_listener();
    ICDSGIR = BIT(16) | BIT(17) | 7;
    wait_for(&count, 1);
    note(received);
    note_own_interrupt();
}

static void send_to_cpu0(void) {
    ICDSGIR = SGI_TO_OTHERS | 3;
    DO("dsb");
    ready = 1;
}

CASE(each_sender_counts, "3 403 3ff") {
    gic_on(ENABLE_S);
    ICDSGIR = SGI_TO_SELF | 3;
    start_cpu1(send_to_cpu0);
    wait_for(&ready, 1);
    for (unsigned n = 0; n < 3; ++n) {
        note_own_interrupt();
    }
}

CASE(shared_interrupts_go_to_their_target, "28 3ff") {
    start_listener();
    enable_interrupt(40, true, 0);
    ICDIPTR(40) = 2;
    pend(40);
    wait_for(&count, 1);
    note(received);
    note_own_interrupt();
}

static void note_private_state(void) {
    note(GET(MPIDR));
    note(ICDIPTR(TIMER_ID));
    note(ICDIPR(TIMER_ID));
    note(ICDISER(0) >> 16);
    note(ICDISR(0));
    note(ICCPMR);
    ready = 1;
}

CASE(private_interrupts_are_banked, "80000000 1 a0 2000 20000000 f8 80000001 2 0 0 0 0") {
    gic_on(ENABLE_S);
    enable_interrupt(TIMER_ID, false, 0xA0);
    note_private_state();
    ready = 0;
    start_cpu1(note_private_state);
    wait_for(&ready, 1);
}

CASE(non_secure_sgis, "2 2") {
    gic_on(ENABLE_S | ENABLE_NS);
    enable_interrupt(2, false, 0x80);
    ICDSGIR = SGI_TO_SELF | SGI_NS | 2;
    non_secure();
    note_own_interrupt();
    ICDSGIR = SGI_TO_SELF | 2;
    note_own_interrupt();
}
