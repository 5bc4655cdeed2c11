/* The device configuration interface: lockdown, and the way to the FPGA's AES and HMAC engines. */
#include "fsbl.h"

struct devcfg {
    reg32 control, lock, config, interrupts, interrupt_mask, status;
    reg32 source, destination, source_words, destination_words;
    reg32 rom_shadow, multiboot, reserved[20], miscellaneous;
};

#define DEVCFG ((struct devcfg*)0xF8007000U)

#define CONTROL_QUARTER_RATE BIT(25) /* the AES engine takes a byte at a time */
#define CONTROL_PCAP (BIT(26) | BIT(27))
#define CONTROL_LOCK_DOWN BIT(31)
#define STATUS_FPGA_READY BIT(4)
#define MISCELLANEOUS_LOOPBACK BIT(4)
#define INTERRUPT_ALL_DONE BIT(12)
#define INTERRUPT_ERRORS 0x00F4C840U
#define LAST_COMMAND 1U

#define MULTIBOOT_INDEX 0x1FFFU
#define MULTIBOOT_STEP 0x8000U

void lock_down(const char* subject, const char* complaint) {
    last_words(subject, complaint);
    for (;;) {
        DEVCFG->control |= CONTROL_LOCK_DOWN;
        wait_for_interrupt();
    }
}

/* The BootROM may have passed over damaged images to find this one. */
uint32_t boot_image_offset(void) { return (DEVCFG->multiboot & MULTIBOOT_INDEX) * MULTIBOOT_STEP; }

void decrypt(const char* subject, uint32_t from, uint32_t from_words, uint32_t to,
             uint32_t to_words) {
    require(await_any(&DEVCFG->status, STATUS_FPGA_READY), subject, "the FPGA is not ready");
    DEVCFG->control |= CONTROL_PCAP | CONTROL_QUARTER_RATE;
    DEVCFG->miscellaneous &= ~MISCELLANEOUS_LOOPBACK;
    DEVCFG->interrupts = ~0U;
    dsb();
    DEVCFG->source = from | LAST_COMMAND;
    DEVCFG->destination = to | LAST_COMMAND;
    DEVCFG->source_words = from_words;
    DEVCFG->destination_words = to_words;
    const bool ended = await_any(&DEVCFG->interrupts, INTERRUPT_ALL_DONE | INTERRUPT_ERRORS);
    require(ended && (DEVCFG->interrupts & INTERRUPT_ERRORS) == 0U, subject, "it does not decrypt");
}
