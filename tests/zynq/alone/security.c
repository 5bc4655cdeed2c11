// What the Non-secure world may reach.
#include "cases.h"
#include "zynq.h"

#define IO_SECURITY(offset) REG(0xE0200000 + (offset))
#define MAIN_SECURITY(offset) REG(0xF8900000 + (offset))
#define OCM_PAGE(n) ((n) * 0x1000 + ((n) < 48 ? 0 : OCM_HIGH))

static bool guest_reads(uint32_t address) {
    const uint32_t before = exceptions;
    quiet = true;
    non_secure();
    load(address, 0);
    secure();
    quiet = false;
    return exceptions == before;
}

CASE(ddr_segment, "ns_data(8,8000000) bad ns_data(406) 5 5 6 ns_data(8,8000000)") {
    DO("cpsie a");
    REG(GUARDED) = 5;
    non_secure();
    note(load(GUARDED, 0));
    store(GUARDED, 6);
    secure();
    note(REG(GUARDED));
    TZ_DDR_RAM |= SEGMENT(GUARDED);
    non_secure();
    note(load(GUARDED, 0));
    store(GUARDED, 6);
    secure();
    note(REG(GUARDED));
    TZ_DDR_RAM &= ~SEGMENT(GUARDED);
    non_secure();
    load(GUARDED, 0);
}

// Segment 4 holds the image.
CASE(each_ddr_segment_has_its_bit, "11 12 14 18 10 30 50 90") {
    for (unsigned opened = 0; opened < 8; ++opened) {
        TZ_DDR_RAM = SEGMENT(RAM) | BIT(opened);
        uint32_t open = 0;
        for (unsigned n = 0; n < 8; ++n) {
            const bool first = guest_reads(n == 0 ? MB : n * 64 * MB);
            const bool last = guest_reads((n + 1) * 64 * MB - 4);
            open |= first << n | (first != last) << 8;
        }
        note(open);
    }
}

CASE(the_repeat_of_ddr_is_no_way_round, "ns_data(8,28000000)") {
    TZ_DDR_RAM |= 0xFFFFFF00;
    non_secure();
    load(GUARDED + 512 * MB, 0);
}

CASE(code_that_ran_is_refused_once_its_segment_closes, "7 ns_prefetch(8,8000000) bad") {
    REG(GUARDED) = 0xE3A00007;     // mov r0, #7
    REG(GUARDED + 4) = 0xE12FFF1E; // bx lr
    for (unsigned n = 0; n < 2; ++n) {
        TZ_DDR_RAM ^= SEGMENT(GUARDED);
        non_secure();
        note(jump(GUARDED, 0));
        secure();
    }
}

CASE(ocm_page, "ns_data(8,21000) bad ns_data(406) 5") {
    DO("cpsie a");
    REG(OCM_PAGE(33)) = 5;
    TZ_OCM_RAM1 = ~2U;
    non_secure();
    note(load(OCM_PAGE(33), 0));
    store(OCM_PAGE(33), 6);
    secure();
    note(REG(OCM_PAGE(33)));
}

CASE(each_ocm_page_has_its_bit, "80000001 6c000135") {
    TZ_OCM_RAM0 = 0x80000001;
    TZ_OCM_RAM1 = 0x6C000135;
    for (unsigned half = 0; half < 2; ++half) {
        uint32_t open = 0;
        for (unsigned n = 0; n < 32; ++n) {
            open |= (uint32_t)guest_reads(OCM_PAGE(32 * half + n) + 0xFFC) << n;
        }
        note(open);
    }
}

CASE(a_guest_cannot_redirect_cpu1, "ns_data(406) 1") {
    const uint32_t before = CPU1_ENTRY;
    DO("cpsie a");
    non_secure();
    store((uint32_t)&CPU1_ENTRY, SCRATCH);
    secure();
    note(CPU1_ENTRY == before);
}

CASE(each_apb_slave_has_its_bit, "1 2 4 8 10 20 40 80 100 200 400 800 1000 2000 4000") {
    const uint8_t slots[] = {8, 9, 13, 10, 4, 5, 0, 1, 6, 7, 14, 11, 12, 2, 3};
    for (unsigned opened = 0; opened < COUNT(slots); ++opened) {
        IO_SECURITY(0x18) = BIT(opened);
        uint32_t open = 0;
        for (unsigned n = 0; n < COUNT(slots); ++n) {
            open |= guest_reads(0xE0000000 + slots[n] * 0x1000) << n;
        }
        note(open);
    }
}

static void note_gate(volatile uint32_t* control, uint32_t bits, uint32_t address) {
    say(guest_reads(address) ? "open" : "shut");
    *control = bits;
    say(guest_reads(address) ? "open" : "shut");
    *control = 0;
    say(guest_reads(address) ? "open" : "shut");
}

CASE(uart, "shut open shut") { note_gate(&IO_SECURITY(0x18), BIT(7), 0xE0001000); }
CASE(sdio0, "shut open shut") { note_gate(&IO_SECURITY(0x08), 1, 0xE0100000); }
CASE(sdio1, "shut open shut") { note_gate(&IO_SECURITY(0x0C), 1, 0xE0101000); }
CASE(static_memory, "shut open shut") { note_gate(&IO_SECURITY(0x1C), 1, 0xE2000000); }
CASE(fpga_port0, "shut open shut") { note_gate(&MAIN_SECURITY(0x1C), 1, 0x40000000); }
CASE(fpga_port1, "shut open shut") { note_gate(&MAIN_SECURITY(0x20), 1, 0x80000000); }
CASE(ttc1, "shut open shut") { note_gate(&MAIN_SECURITY(0x28), 0x3F, 0xF8002000); }

CASE(linear_flash, "shut open shut") {
    REG(0xE000D0A0) = 0x8000016B; // linear mode
    REG(0xE000D014) = 1;
    note_gate(&IO_SECURITY(0x10), 1, 0xFC000000);
}

CASE(no_bit_opens_the_system_devices, "0") {
    for (unsigned offset = 0x08; offset <= 0x1C; offset += 4) {
        IO_SECURITY(offset) = ~0U;
    }
    MAIN_SECURITY(0x28) = ~0U;
    const uint32_t devices[] = {0xF8000430, 0xF8001000, 0xF8003000, 0xF8005000, 0xF8006000,
                                0xF8007000, 0xF800C000, 0xF800D010, 0xE0200018, 0xF8900028};
    uint32_t open = 0;
    EACH(device, devices) { open = open << 1 | guest_reads(*device); }
    note(open);
}

CASE(a_guest_cannot_open_ddr, "ns_data(406) 10") {
    DO("cpsie a");
    non_secure();
    store((uint32_t)&TZ_DDR_RAM, 0xFF);
    secure();
    note(TZ_DDR_RAM);
}

CASE(slcr_lock, "1 10 1 0 ff") {
    DO("cpsie a");
    SLCR_LOCK = LOCK_KEY;
    note(SLCR_LOCKSTA);
    TZ_DDR_RAM = 0xFF;
    note(TZ_DDR_RAM);
    SLCR_UNLOCK = UNLOCK_KEY + 1;
    note(SLCR_LOCKSTA);
    SLCR_UNLOCK = UNLOCK_KEY;
    note(SLCR_LOCKSTA);
    TZ_DDR_RAM = 0xFF;
    note(TZ_DDR_RAM);
}

CASE(scl_freezes_the_reset_control, "1 1") {
    SLCR_SCL = 1;
    PSS_RST_CTRL = 1;
    SLCR_SCL = 0;
    spin(1000);
    note(SLCR_SCL);
    note(boots);
}

// Notes what the guest reads, and what is there after it has written 0.
static void try_with_snsac(uint32_t snsac, volatile uint32_t* reg, uint32_t value) {
    DO("cpsie a");
    SCU_SNSAC = snsac;
    *reg = value;
    non_secure();
    note(*reg);
    *reg = 0;
    secure();
    note(*reg);
}

CASE(snsac_private_timer, "0 5 5 0") {
    try_with_snsac(0xFEF, &TIMER_LOAD, 5);
    try_with_snsac(0x010, &TIMER_LOAD, 5);
}

CASE(snsac_global_timer, "0 5 5 0") {
    try_with_snsac(0xEFF, &GLOBAL_COUNTER, 5);
    try_with_snsac(0x100, &GLOBAL_COUNTER, 5);
}

CASE(snsac_scu, "1 1 1 0 fff fff") {
    try_with_snsac(0xFFE, &SCU_CONTROL, 1);
    try_with_snsac(0x001, &SCU_CONTROL, 1);
    try_with_snsac(0xFFF, &SCU_SNSAC, 0xFFF);
}

CASE(cfgsdisable_locks_secure_interrupts, "100 40 40") {
    enable_interrupt(40, true, 0x40);
    enable_interrupt(70, true, 0);
    APU_CTRL = 4;
    spin(100);
    ICDICER(40) = BIT(8);
    ICDIPR(40) = 0;
    ICDIPR(70) = 0x40;
    note(ICDISER(40));
    note(ICDIPR(40));
    note(ICDIPR(70));
}
