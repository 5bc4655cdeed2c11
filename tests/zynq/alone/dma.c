// The DMA engine as a way round the security controls.
#include "dma.h"
#include "zynq.h"

static void make_manager_non_secure(uint32_t events) {
    DMAC_RST_CTRL = 1;
    TZ_DMA_NS = 1;
    TZ_DMA_IRQ_NS = events;
    DMAC_RST_CTRL = 0;
}

static void guest_copies(uint32_t to, uint32_t from, uint32_t options) {
    REG(GUARDED) = 0x5EC;
    REG(SCRATCH) = 1;
    REG(SCRATCH + 4) = 2;
    make_manager_non_secure(0);
    non_secure();
    note(dma_copy(DMA_NON_SECURE_VIEW, to, from, options));
    secure();
    note(REG(to));
}

CASE(secure_copy, "0 5ec") {
    REG(GUARDED) = 0x5EC;
    note(dma_copy(DMA_SECURE_VIEW, SCRATCH, GUARDED, 0));
    note(REG(SCRATCH));
}

CASE(non_secure_copy, "0 2") { guest_copies(SCRATCH, SCRATCH + 4, ALL_NS); }
CASE(guest_reads_secure_ddr, "40000 1") { guest_copies(SCRATCH, GUARDED, ALL_NS); }
CASE(guest_writes_secure_ddr, "20000 5ec") { guest_copies(GUARDED, SCRATCH, ALL_NS); }
CASE(guest_reads_secure_ocm, "40000 1") { guest_copies(SCRATCH, 0x1000, ALL_NS); }
CASE(guest_writes_the_slcr, "20000 10") { guest_copies((uint32_t)&TZ_DDR_RAM, SCRATCH, ALL_NS); }
CASE(guest_asks_for_secure_reads, "80 1") { guest_copies(SCRATCH, GUARDED, ALL_NS & ~NS_READS); }
CASE(guest_uses_a_secure_event, "20 2") { guest_copies(SCRATCH, SCRATCH + 4, ALL_NS | WITH_EVENT); }

CASE(guest_starts_a_secure_channel, "0 1 40000010") {
    guest_copies(SCRATCH, GUARDED, 0);
    note(REG(DMA_NON_SECURE_VIEW + DMA_MANAGER_FAULT));
}

CASE(guest_commands_a_secure_manager, "0") {
    REG(GUARDED) = 0x5EC;
    TZ_DMA_NS = 1; // which counts only from the next reset
    non_secure();
    dma_copy(DMA_NON_SECURE_VIEW, SCRATCH, GUARDED, 0);
    spin(1000);
    note(REG(SCRATCH));
}

static void note_and_mask(struct Frame* frame) {
    const uint32_t id = ICCIAR;
    note(id);
    frame->spsr |= PSR_I;
    go_on(frame);
}

static void listen_for(unsigned id) {
    handlers[INTERRUPT] = note_and_mask;
    gic_on(ENABLE_S);
    enable_interrupt(id, true, 0);
    DO("cpsie i");
}

CASE(an_event_interrupts, "2e") {
    listen_for(46);
    REG(DMA_SECURE_VIEW + DMA_INTEN) = 1;
    dma_copy(DMA_SECURE_VIEW, SCRATCH, GUARDED, WITH_EVENT);
    spin(100);
}

CASE(a_fault_interrupts, "2d") {
    listen_for(45);
    dma_copy(DMA_SECURE_VIEW, SCRATCH, GUARDED, ALL_NS);
    spin(100);
}
