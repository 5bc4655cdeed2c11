// The Ethernet controllers and their peer, through the firmware's driver.
#include "../../../hypervisor/drivers/zynq/gem.h"
#include "cases.h"
#include "zynq.h"

#define GEM0_CLK_CTRL SLCR(0x140)
#define GEM1_CLK_CTRL SLCR(0x144)
#define GEM_RST_CTRL SLCR(0x214)
#define TZ_GEM SLCR(0x450)
#define APB_SLAVES REG(0xE0200018)

KEPT volatile uint32_t unit;

// An ARP request for 192.0.2.1, from 192.0.2.2.
static const uint8_t question[] = "\xFF\xFF\xFF\xFF\xFF\xFF\2\0\0\0\0\2\x08\x06"
                                  "\0\1\x08\0\6\4\0\1\2\0\0\0\0\2\xC0\0\2\2\0\0\0\0\0\0\xC0\0\2\1";
static struct gem gem;

static uint32_t start(uint32_t rings, uint32_t buffers) {
    gem.registers = (struct gem_registers*)(GEM0_BASE + 0x1000 * unit);
    gem.rings = (struct gem_rings*)(gem.physical_rings = rings);
    gem.buffers = (struct gem_buffers*)(gem.physical_buffers = buffers);
    return gem_start(&gem, question + 6);
}

static uint32_t start_in_scratch(void) { return start(SCRATCH, SCRATCH + MB); }

static void ask(uint8_t* buffer) {
    for (unsigned n = 0; n < sizeof question; ++n) {
        buffer[n] = question[n];
    }
    gem_send(&gem, sizeof question);
}

// The first byte of the address that the answer gives, or 0 if none comes.
static uint32_t await_answer(void) {
    for (unsigned turn = 0; turn < 15000; ++turn) {
        uint32_t length = 0;
        const uint8_t* frame = gem_receive(&gem, &length);
        if (frame) {
            const uint32_t result = length == 60 && frame[21] == 2 ? frame[28] : 1;
            gem_release(&gem);
            return result;
        }
    }
    return 0;
}

static void ask_and_note(void) {
    ask(gem_send_buffer(&gem));
    note(await_answer());
}

CASE(the_peer_answers, "3e8 c0") {
    const uint32_t megabits = start_in_scratch();
    *(unit == 0 ? &GEM0_CLK_CTRL : &GEM1_CLK_CTRL) = gem_clock_control(megabits);
    note(megabits);
    ask_and_note();
}

CASE(both_rings_wrap, "96") {
    start_in_scratch();
    uint32_t answers = 0;
    for (unsigned round = 0; round < 3; ++round) {
        for (unsigned n = 0; n < 50; ++n) {
            ask(gem_send_buffer(&gem));
        }
        for (unsigned n = 0; n < 50; ++n) {
            answers += await_answer() == 0xC0;
        }
    }
    note(answers);
}

CASE(a_wrong_clock_garbles_what_is_sent, "0") {
    start_in_scratch();
    GEM0_CLK_CTRL = gem_clock_control(100);
    ask_and_note();
}

CASE(a_frame_interrupts, "36 2 c0") {
    start_in_scratch();
    gic_on(ENABLE_S);
    enable_interrupt(GEM0_IRQ, true, 0);
    gem.registers->interrupt_enable = GEM_RECEIVED;
    ask(gem_send_buffer(&gem));
    DO("dsb; wfi");
    note(ICCIAR);
    note(gem_acknowledge(&gem));
    note(await_answer());
}

CASE(the_slcr_resets_one_controller, "1c 0 0") {
    start_in_scratch();
    GEM_RST_CTRL = 2;
    GEM_RST_CTRL = 0;
    note(gem.registers->control);
    ask(gem_send_buffer(&gem));
    GEM_RST_CTRL = 1;
    GEM_RST_CTRL = 0;
    note(gem.registers->control);
    note(await_answer());
}

static void give_to_guest(uint32_t non_secure_masters) {
    REG(GUARDED) = 0x5EC;
    TZ_GEM = non_secure_masters;
    APB_SLAVES = BIT(11);
    non_secure();
    start_in_scratch();
    gem.registers->interrupt_enable = GEM_BUS_ERROR | GEM_SENT;
}

static void guest_receives_into_secure_memory(uint32_t non_secure_masters) {
    give_to_guest(non_secure_masters);
    gem.rings->receive[0].address = GUARDED;
    ask_and_note();
    note(gem_acknowledge(&gem));
    secure();
    note(REG(GUARDED));
}

CASE(a_guest_uses_its_own_memory, "c0") {
    give_to_guest(1);
    ask_and_note();
}

CASE(a_guest_cannot_send_secure_memory, "0 800") {
    give_to_guest(1);
    gem.rings->transmit[0].address = GUARDED;
    ask_and_note();
    note(gem_acknowledge(&gem));
}

CASE(a_guest_cannot_receive_into_secure_memory, "0 880 5ec") {
    guest_receives_into_secure_memory(1);
}

CASE(a_controller_left_secure_is_a_way_in, "1 80 2") { guest_receives_into_secure_memory(2); }

CASE(a_guest_cannot_have_secure_descriptors_read, "0 800") {
    give_to_guest(1);
    gem.registers->transmit_queue = GUARDED;
    ask_and_note();
    note(gem_acknowledge(&gem));
}
