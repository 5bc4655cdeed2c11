/* The command line defines `ram`. Code and variables have a section of the MMU each. */
ENTRY(reset)

SECTIONS {
    .text ram : {
        KEEP(*(.start))
        *(.text* .rodata*)
        . = ALIGN(4);
        cases = .;
        KEEP(*(.cases))
    }
    . = ram + 0x100000;
    .data : { *(.data*) }
    .bss (NOLOAD) : ALIGN(4) {
        bss_start = .;
        *(.bss*)
        . = ALIGN(4);
        bss_end = .;
    }
    .kept (NOLOAD) : { *(.kept) }
}
