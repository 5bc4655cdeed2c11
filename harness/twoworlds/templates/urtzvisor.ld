/* Generated from the system file. */
MEMORY {
    KERNEL (rwx) : ORIGIN = $kernel_address, LENGTH = $kernel_size
    POOLS (rw) : ORIGIN = $pools_address, LENGTH = $pools_size
    IMAGES (r) : ORIGIN = $images_address, LENGTH = $images_size
}

PHDRS {
    kernel PT_LOAD;
    images PT_LOAD;
}

ENTRY(reset)
code_copy = $code_copy_address;

SECTIONS {
    .text : {
        code_start = .;
        KEEP(*(.vectors))
        *(.text .text.*)
        *(.rodata .rodata.*)
        KEEP(*(.kept))
    } > KERNEL :kernel
    .signal_return : ALIGN(4K) {
        signal_page = .;
        KEEP(*(.signal_return))
    } > KERNEL :kernel
    code_end = ALIGN(4K);
    ASSERT(code_end - code_start <= $code_copy_size, "the code is larger than a way of the L2")

    /* A stack that overflowed would run into the code, which is read-only. */
    .data : ALIGN(4K) {
        . += 4K;
        stack_top = .;
        *(.data .data.*)
    } > KERNEL :kernel
    .bss (NOLOAD) : ALIGN(32) {
        bss_start = .;
        *(.bss .bss.*) *(COMMON)
        . = ALIGN(8);
        bss_end = .;
    } > KERNEL :NONE

    /* The translation tables end with the region, which aligns them. */
    .tables ORIGIN(KERNEL) + LENGTH(KERNEL) - 40K (NOLOAD) : {
        tables_start = .;
        *(.tables)
        tables_end = ALIGN(4K);
    } > KERNEL :NONE

    .noinit (NOLOAD) : { *(.noinit) } > POOLS :NONE
    .images : { KEEP(*(.images)) } > IMAGES :images
    /DISCARD/ : { *(.ARM.exidx*) }
}
