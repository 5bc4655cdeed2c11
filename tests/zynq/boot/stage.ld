ENTRY(start)
SECTIONS {
    . = origin;
    .text : { *(.text.start) *(.text*) *(.rodata*) . = ALIGN(4); }
}
