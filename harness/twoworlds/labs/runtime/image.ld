/* Both parts are loaded in place, so the start-up has nothing to copy. */
ENTRY(reset)
SECTIONS {
    .text $code : { KEEP(*(.vectors)) *(.text .text.* .rodata .rodata.*) }
    .gnu.sgstubs $gateways : {
        gateways_start = .;
        KEEP(*(.gnu.sgstubs*))
    }
    .data $data : { KEEP(*(.data .data.* .bss .bss.* COMMON)) }
    stack_top = $data + 0x4000;
    ASSERT(. + 0x1000 <= stack_top, "the variables leave no room for the stack")
    /DISCARD/ : { *(.ARM.exidx*) }
}
