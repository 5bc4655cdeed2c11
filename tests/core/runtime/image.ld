/* Both worlds in one image. cases.h has the fixed addresses: stacks and scratch memory. */
ENTRY(reset)

SECTIONS {
    .boot 0x10200000 : { KEEP(*(.boot)) }
    .text 0x10000000 : {
        *(.text* .rodata*)
        . = ALIGN(4);
        cases = .;
        KEEP(*(.cases))
        . = ALIGN(1024);
        gateways = .;
        *(.report_gateway)
        . = ALIGN(512);
        *(.gateways)
        . = ALIGN(1024);
    }
    .non_secure 0x20008000 : { *(.non_secure) }
    .shared 0x2000A000 (NOLOAD) : { *(.shared) }
    .bss 0x30000000 (NOLOAD) : { *(.bss*) }
    .kept 0x30007F00 (NOLOAD) : { *(.kept) }
}
