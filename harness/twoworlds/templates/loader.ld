/* Generated from the system file. */
MEMORY {
    CODE (rx) : ORIGIN = $code_address, LENGTH = $code_size
    SPARE (r) : ORIGIN = $spare_address, LENGTH = $spare_size
}

ENTRY(reset)

SECTIONS {
    .text : { KEEP(*(.vectors)) } > CODE
    .payloads : { KEEP(*(.payloads)) } > SPARE
}
