/* Code and variables have a block of the MMU each. */
ENTRY(reset)

/* What has no segment is not cleared by a loader. */
PHDRS { code PT_LOAD; data PT_LOAD; }

SECTIONS {
    .text 0x80000000 : {
        KEEP(*(.start))
        *(.text* .rodata*)
        . = ALIGN(8);
        cases = .;
        KEEP(*(.cases))
    } :code
    . = 0x80200000;
    .data : { *(.data*) } :data
    .bss (NOLOAD) : ALIGN(8) {
        bss_start = .;
        *(.bss*)
        . = ALIGN(8);
        bss_end = .;
    } :NONE
    .kept (NOLOAD) : { *(.kept) }
    ASSERT(. <= 0x80400000, "the variables outgrow their block")
    /DISCARD/ : { *(.note*) }
}
