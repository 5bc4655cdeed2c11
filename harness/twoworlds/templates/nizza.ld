/* Generated from the system file. */
MEMORY {
    KERNEL (rwx) : ORIGIN = $address, LENGTH = $size
}

ENTRY(reset)

SECTIONS {
    /* The stack comes first, so that an overflow leaves the kernel's memory and faults. */
    .stack (NOLOAD) : {
        . += 4K;
        stack_top = .;
    } > KERNEL
    .text : {
        KEEP(*(.vectors))
        *(.text .text.*)
        *(.rodata .rodata.*)
    } > KERNEL
    .data : ALIGN(32) { *(.data .data.*) } > KERNEL
    .bss (NOLOAD) : ALIGN(32) {
        bss_start = .;
        *(.bss .bss.*) *(COMMON)
        . = ALIGN(8);
        bss_end = .;
    } > KERNEL
    .noinit (NOLOAD) : { *(.noinit) } > KERNEL

    /* The tasks and the guests, each where it runs. */
$carried
    /DISCARD/ : { *(.ARM.exidx*) }
}
