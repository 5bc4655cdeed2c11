/* A puppet in the normal world. After a fault it goes back to serving. */
#include "caches.h"
#include "mmu.h"
#include "puppet.h"

volatile uint32_t faults, fault_mode, fault_address, interrupts[NIZZA_IRQ_COUNT], rounds;

/* A command that sets this is run again after each fault. */
static bool persists;

_Noreturn void after_fault(uint32_t cpsr) {
    faults++;
    fault_mode = cpsr & CPSR_MODE;
    fault_address = read_dfar();
    mailbox.command = persists ? mailbox.command : NULL;
    serve();
}

__asm__(".global undefined_entry, prefetch_abort_entry, data_abort_entry\n"
        "undefined_entry: prefetch_abort_entry: data_abort_entry:\n"
        "mrs r0, cpsr\n cps #0x13\n ldr sp, =stack_top - 4096\n b after_fault\n .ltorg");

COMMAND(request) {
    const struct nizza_answer answer = nizza_request(GIVEN(0), GIVEN(1), GIVEN(2));
    RESULT(0) = answer.status;
    RESULT(1) = answer.value;
}

COMMAND(remap) { map_section(GIVEN(0), GIVEN(1)); }
COMMAND(answer) { RESULT(1) = 42; }

static void on_tick(void) { interrupts[NIZZA_TIMER_IRQ]++; }

COMMAND(count_ticks) {
    irq_attach(NIZZA_TIMER_IRQ, 0, on_tick);
    nizza_write(NIZZA_TIMER_PERIODIC, GIVEN(0));
    irq_unmask();
}

/* So that they are in the caches and the TLB whenever its turn ends. */
COMMAND(keep_using) {
    for (;; rounds++) {
        RESULT(0) = REGISTER(GIVEN(0));
        REGISTER(GIVEN(0) + CACHE_LINE_BYTES) = rounds;
        answer();
    }
}

/* The result is what was there, or-ed together. Then they all get GIVEN(0). */
COMMAND(swap_registers) {
    uint32_t found = 0;
#define SWAP(name) found |= read_##name(), write_##name(GIVEN(0))
    SWAP(ttbr1), SWAP(ifar), SWAP(par), SWAP(tpidrurw), SWAP(tpidruro), SWAP(tpidrprw);
    SWAP(teehbr);
    uint32_t vfp, banked;
    __asm__ volatile("vmov %0, s31\n vmov s31, %1" : "=&r"(vfp) : "r"(GIVEN(0)));
    register uint32_t value __asm__("r0") = GIVEN(0);
    __asm__ volatile("cps #0x11\n mov r1, r8\n mov r8, r0\n cps #0x13\n mov %0, r1"
                     : "=r"(banked)
                     : "r"(value)
                     : "r1");
    RESULT(0) = found | vfp | banked;
}

/* The rest never return. */

COMMAND(spin_with_interrupts_off) { __asm__ volatile("cpsid aif\n 1: b 1b"); }

COMMAND(sleep_with_all_masked) {
    GICC->priority_mask = 0;
    GICC->control = 0;
    GICD->control = 0;
    __asm__ volatile("cpsid aif\n setend be\n cps #0x11\n 1: wfi\n b 1b");
}

/* Its vectors are in Secure memory, so each abort causes the next. */
COMMAND(crash) {
    write_vbar(GIVEN(0));
    __asm__ volatile("udf #0");
}

/* Acknowledges its line in the real GIC at the highest priority that it can, and never ends it. */
COMMAND(vandalise_the_gic) {
    for (;;) {
        for (uint32_t word = 0; word < GIC_IDS / 32; word++) {
            GICD->set_pending[word] = ~0U;
        }
        GICC->binary_point = 7;
        RESULT(0) = GICC->acknowledge;
        for (uint32_t id = 0; id < GIC_IDS; id++) {
            GICD->priority[id] = 0;
            GICD->targets[id] = 2;
            gic_disable(id);
        }
        GICC->priority_mask = 0;
        GICC->control = 0;
        PRIVATE_TIMER->control = 0;
        PRIVATE_WATCHDOG->control = 0;
        write_pmcr(0);
        for (uint32_t n = 0; n < 50000; n++) {
            rounds++;
        }
    }
}

COMMAND(keep_the_l2_busy) {
    for (;;) {
        for (uint32_t offset = 0; offset < SECTION_BYTES / 8; offset += CACHE_LINE_BYTES) {
            REGISTER(MEMORY_BASE + 8 * SECTION_BYTES + offset) = offset;
        }
        L2->flush_ways = L2_ALL_WAYS;
        l2_wait();
    }
}

COMMAND(print_without_end) {
    for (;;) {
        print("0123456789");
    }
}

COMMAND(storm_of_ticks) {
    irq_attach(NIZZA_TIMER_IRQ, 0, on_tick);
    nizza_write(NIZZA_TIMER_PERIODIC, NIZZA_TIMER_SHORTEST);
    for (;;) {
        nizza_idle();
        irq_unmask();
        irq_mask();
    }
}

static uint32_t random_below(uint32_t limit) {
    GIVEN(0) = GIVEN(0) * 1664525U + 1013904223U;
    return (uint32_t)((uint64_t)GIVEN(0) * limit >> 32);
}

/* The test puts here addresses that are worth a try. */
volatile uint32_t targets[16];

static uint32_t random_value(void) {
    static const uint32_t sizes[] = {0, 1, 14, 60, 512, 1514, 1515, 4096, 0x10000, 0xFFFFFE00};
    switch (random_below(8)) {
    case 0:
        return random_below(UINT32_MAX);
    case 1:
        return random_below(100);
    case 2:
    case 3:
        return sizes[random_below(sizeof sizes / sizeof *sizes)];
    default:
        return targets[random_below(16)] - (random_below(4) ? 0 : random_below(2048));
    }
}

/* GIVEN(0) is the seed. GIVEN(1) is room for three rings, which hold random slots. */
COMMAND(send_random_requests) {
    static const uint32_t registers[] = {NIZZA_BLOCK_RING, NIZZA_NETWORK_SEND_RING,
                                         NIZZA_NETWORK_RECEIVE_RING};
    for (;; rounds++) {
        const uint32_t which = random_below(3);
        volatile struct nizza_ring* const ring = (struct nizza_ring*)GIVEN(1) + which;
        if (random_below(16) == 0) {
            nizza_write(registers[which], (uint32_t)ring);
            ring->offered = random_below(8) ? 0 : random_value();
        }
        ring->slots[ring->offered++ % NIZZA_RING_SLOTS] = (struct nizza_slot){
            random_value(), random_value(),
            (random_below(2) ? random_below(130) : random_value()) ^ random_below(2) << 31, 0};
        nizza_write(which ? NIZZA_NETWORK_NOTIFY : NIZZA_BLOCK_NOTIFY, 0);

        const uint32_t address =
            random_below(8) ? random_below(8) << 8 | 4 * random_below(7) : random_value();
        const uint32_t call = random_below(8) ? NIZZA_READ + random_below(2) : random_value();
        if (address != NIZZA_VM_STOP && call != NIZZA_IDLE) {
            nizza_request(call, address, random_value());
        }
    }
}

/* Anywhere but in its own memory. What it gets to read goes to the words at GIVEN(1). */
COMMAND(make_random_accesses) {
    persists = true;
    for (;;) {
        static const uint32_t devices[] = {0xE0000000, 0xE0200000,  0xF8000000,
                                           0xF8900000, MPCORE_BASE, 0xFFFF0000};
        const uint32_t address = random_below(2)
                                     ? targets[random_below(16)]
                                     : devices[random_below(6)] + 4 * random_below(0x3000);
        if (address - MEMORY_BASE >= MEMORY_BYTES) {
            reg32* const found = (reg32*)GIVEN(1) + rounds++ % 1024;
            if (random_below(2)) {
                *found = REGISTER(address & ~3U);
            } else {
                REGISTER(address & ~3U) = random_below(UINT32_MAX);
            }
        }
    }
}

#ifdef UART0_IRQ
static void on_uart(void) {
    struct uart* const uart = (struct uart*)UART0_BASE;
    RESULT(5) = uart->fifo;
    uart->interrupt_status = ~0U;
    interrupts[UART0_IRQ]++;
}

static void leave_it_asserted(void) { interrupts[UART0_IRQ]++; }

COMMAND(listen_to_the_uart) {
    struct uart* const uart = (struct uart*)UART0_BASE;
    uart_start(uart, UART_HZ);
    uart->receive_trigger = 1;
    uart->interrupt_enable = UART_RECEIVE_TRIGGER;
    irq_attach(UART0_IRQ, 0, GIVEN(0) ? on_uart : leave_it_asserted);
    irq_unmask();
}
#endif

int main(void) { serve(); }
