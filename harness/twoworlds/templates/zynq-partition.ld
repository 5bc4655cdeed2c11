/* Generated from the system file. */
MEMORY {
    RAM (rwx) : ORIGIN = $address, LENGTH = $size
$more_regions}

ENTRY(reset)

SECTIONS {
$moved    .text : {
        KEEP(*(.vectors))
        *(.text .text.*)
        *(.rodata .rodata.*)
    } > RAM
    .ARM.exidx : { *(.ARM.exidx*) } > RAM
    .data : ALIGN(32) { *(.data .data.*) } > RAM

    .bss (NOLOAD) : ALIGN(32) {
        bss_start = .;
        *(.bss .bss.*) *(COMMON)
        bss_end = .;
    } > RAM
    .noinit (NOLOAD) : { *(.noinit) } > RAM

    /* The C library's heap grows up from here, and the stack down from the top. */
    .stack (NOLOAD) : ALIGN(8) {
        end = .;
        . += 16K;
    } > RAM
    stack_top = ORIGIN(RAM) + LENGTH(RAM);
}
