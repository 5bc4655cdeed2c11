/* A trusted application. Its first words are hypervisor/tkvm/tee/instance.h's `struct image`. */
ENTRY(run_instance)
MEMORY { space : ORIGIN = $address, LENGTH = 512K }
SECTIONS {
    .text : {
        QUAD(ORIGIN(space)) QUAD(code_end) QUAD(constants_end) QUAD(filled_end) QUAD(data_end)
        QUAD(run_instance)
        *(.text .text.*)
        . = ALIGN(4K);
        code_end = .;
    } > space
    .rodata : {
        *(.rodata .rodata.* .data.rel.ro .data.rel.ro.* .got .got.plt)
        . = ALIGN(4K);
    } > space
    .data : {
        constants_end = .;
        KEEP(*(.mailbox))
        *(.data .data.*)
        filled_end = .;
    } > space
    .bss : {
        *(.bss .bss.* COMMON)
        . = ALIGN(4K);
        data_end = .;
    } > space
    /DISCARD/ : { *(.eh_frame .note.*) }
}
ASSERT(data_end - constants_end <= 48K, "an application's data must fit in 48 KiB")
