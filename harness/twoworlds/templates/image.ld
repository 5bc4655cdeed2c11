/* Generated from the system file. */
MEMORY {
    CODE (rx) : ORIGIN = $code_address, LENGTH = $code_size
    DATA (rw) : ORIGIN = $data_address, LENGTH = $data_size
$more_regions}

ENTRY(reset)

SECTIONS {
$moved    .text : {
        KEEP(*(.vectors))
        /* The idle code differs between a program's builds for the two worlds. Its size must not
           move the rest within the cache lines. */
        *(.text.*Idle*)
        . = ALIGN(16);
        *(.text .text.*)
        constants_start = .;
        *(.rodata .rodata.*)
    } > CODE
    .ARM.exidx : { *(.ARM.exidx*) } > CODE

    .data : ALIGN(4) {
        data_start = .;
        *(.data .data.*)
        data_end = .;
    } > DATA AT > CODE
    data_image = LOADADDR(.data);

    .bss (NOLOAD) : {
        bss_start = .;
        *(SORT_BY_ALIGNMENT(.bss*)) *(COMMON)
        bss_end = .;
    } > DATA AT > DATA

    /* The main stack has at least this, and whatever else is left. */
    .stack (NOLOAD) : { . += 1K; } > $stack AT > $stack
    stack_top = ORIGIN($stack) + LENGTH($stack);
}
