/* Generated from the system file. */
MEMORY {
    RAM (rwx) : ORIGIN = $address, LENGTH = $size
}

ENTRY(reset)

SECTIONS {
    .text : {
        image_start = .;
        KEEP(*(.text.reset))
        *(.text .text.*)
    } > RAM
    .rodata : { *(.rodata .rodata.*) } > RAM
    .data : ALIGN(4K) {
        constants_end = .;
        *(.data .data.*)
    } > RAM
    .bss (NOLOAD) : ALIGN(64) {
        bss_start = .;
        *(.bss .bss.*) *(COMMON)
        bss_end = .;
    } > RAM
    bss_size = SIZEOF(.bss);
    .noinit (NOLOAD) : { *(.noinit) } > RAM

    /* 64 KiB for each core, down from the top. */
    .stack (NOLOAD) : { . += 256K; } > RAM
    stack_top = ORIGIN(RAM) + LENGTH(RAM);
    /DISCARD/ : { *(.eh_frame) }
}
