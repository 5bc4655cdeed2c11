/* Generated from the system file. */
MEMORY {
    FSBL (rwx) : ORIGIN = $address, LENGTH = $size
}

ENTRY(reset)

SECTIONS {
    .text : {
        KEEP(*(.vectors))
        *(.text .text.*)
        *(.rodata .rodata.*)
        *(.data .data.*)
        . = ALIGN(4);
    } > FSBL
    .bss (NOLOAD) : {
        bss_start = .;
        *(.bss .bss.*) *(COMMON)
        . = ALIGN(8);
        bss_end = .;
        . += 4K;
        stack_top = .;
    } > FSBL
    /DISCARD/ : { *(.ARM.exidx*) }
}
