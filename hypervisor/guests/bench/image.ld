/* The command line defines code, data and bulk. Code and variables share no page. */
ENTRY(reset)

SECTIONS {
    .text code : {
        KEEP(*(.vectors))
        *(.text .text.* .rodata .rodata.*)
    }
    .ARM.exidx : { *(.ARM.exidx*) }
    .bulk bulk (NOLOAD) : { *(.bulk) }

    /* Both simulators start with zeroed RAM, and load these in place. */
    .data data : { *(.data .data.*) }
    .bss (NOLOAD) : {
        *(.bss .bss.* COMMON)
        . = ALIGN(8) + 12K;
        stack_top = .;
        end = .;
    }

    /* Only the Musca-A has these. */
    .boot 0x10200000 : { KEEP(*(.boot)) }
    .gnu.sgstubs 0x10020000 : {
        gateways = .;
        *(.gnu.sgstubs)
        . = ALIGN(32);
    }
    .non_secure 0x20018000 : { *(.non_secure) }
}
