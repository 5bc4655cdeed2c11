"""Small AArch64 images that visit each exception level, both worlds and all four cores."""

import subprocess
from pathlib import Path

HIGH = 0xFFFF_FF80_0000_0000  # where the kernel sees physical address 0
KERNEL = HIGH + 0x8000_0000
DATUM = HIGH + 0x8001_0000
SECRET = 0xFF00_0000
PROGRAM = 0x4020_0000  # which the kernel maps to 0x8020_0000

_MACROS = r"""
    .macro poke address, value
    ldr x0, =\address; ldr w1, =\value; str w1, [x0]
    .endm
    .macro set register, value
    ldr x0, =\value; msr \register, x0
    .endm
    .macro function name
    .global \name; .type \name, %function
\name:
    .endm
    .macro exit
    adr x1, 9f; mov x0, #0x18; hlt 0xF000
    .balign 8
9:  .quad 0x20026, 0
    .endm
"""
# It enters the Non-secure kernel with its MMU on, and answers each SMC with nothing.
_MONITOR = f"""
    poke 0x2A4A0114, ~0
    poke 0x2A4A0120, {SECRET}; poke 0x2A4A0128, ~0; poke 0x2A4A0130, 0xC0000001
    poke 0x2C010084, 1 << 18
    poke 0x80100008, 0x80000401; poke 0x80100010, 0x80000401; poke 0x80100018, 0xC0000405
    set ttbr0_el1, 0x80100000; set ttbr1_el1, 0x80100000; set tcr_el1, 0x80190019
    set mair_el1, 0x44FF; set sctlr_el1, 0x30D01805; set cpacr_el1, 3 << 20
    set hcr_el2, 1 << 31; set cptr_el2, 0x33FF; set vbar_el2, 0x80001000
    set scr_el3, 0x531; set cptr_el3, 0; set vbar_el3, monitor_vectors
    set elr_el3, {KERNEL}; set spsr_el3, 0x3C5
    eret
    .ltorg; .balign 0x800
monitor_vectors: .skip 0x400
    function on_smc
    eret
"""
_KERNEL = f"""
    set vbar_el1, vectors
    ldr x4, ={DATUM}; mov x5, #0
again:
    add x5, x5, #1
    cmp x5, #3; b.ne 1f
    str x5, [x4]
1:  bl leaf
    cmp x5, #5; b.ne again
    function pry
    ldr x2, ={HIGH + SECRET}; ldr x3, [x2, #8]
    function calculate
    fmov d17, #1.5
add: fadd d0, d17, d18
    set elr_el1, {PROGRAM}; set spsr_el1, 0x3C0
    eret
    function leaf
    nop; nop; ret
    .size leaf, . - leaf
    function finish
    exit
    .ltorg; .balign 0x800
vectors: .skip 0x400
    function on_svc
    cbz x8, finish
    hvc 0
    eret
    .balign 0x800; .skip 0x400
    function on_hvc
    smc 0
hyp_$x:  // as Linux renames a mark of the assembler's, which is no function
    eret
    .data
    .global datum; .type datum, %object; .size datum, 8
datum: .quad 0
"""
_PROGRAM = "function talk; mov x8, #1; svc 0; mov x8, #0; svc 0"
_IMPOSTOR = "function pretend; nop; nop; nop; nop"

# CPU0 asks the SCP for the others. Each core then counts down, and sleeps; CPU3 exits.
_CROWD = """
    mrs x9, mpidr_el1; ands x9, x9, #3; b.ne work
    mov w2, #3
1:  poke 0x04000DD4, 16; poke 0x04000DD8, 0x4404
    mov w1, #1; stp w1, w2, [x0, #4]; str w1, [x0, #12]
    poke 0x04000DC4, 0; poke 0x2B1F0308, 1
    ldr x0, =0x04000DC4
2:  ldr w1, [x0]; tbz w1, #0, 2b
    add w2, w2, #1; cmp w2, #6; b.ne 1b
    function work
    mov x10, #20; mul x10, x10, x9
3:  subs x10, x10, #1; b.pl 3b
    function rest
    cmp x9, #3; b.eq 5f
4:  wfi; b 4b
5:  exit
"""


def assemble(path: Path, body: str, address: int = 0x0400_1000, load: int | None = None) -> Path:
    """Its data follows its code after 64 KiB."""
    source, script, elf = (path.with_suffix(suffix) for suffix in (".S", ".ld", ".elf"))
    source.write_text(f"{_MACROS}\nfunction _start\n{body}\n")
    script.write_text(
        f"SECTIONS {{ .text {address:#x} : AT({load or address:#x}) {{ *(.text) }}"
        f" .data {address + 0x1_0000:#x} : {{ *(.data) }} }}"
    )
    options = ["-nostdlib", "-static", "-Wl,-n,--build-id=none,--no-warn-rwx-segments", "-T"]
    subprocess.run(["aarch64-linux-gnu-gcc", *options, script, source, "-o", elf], check=True)
    return elf


def tour(folder: Path) -> list[Path]:
    """The impostor has the program's virtual addresses, and is never mapped."""
    return [
        assemble(folder / "monitor", _MONITOR),
        assemble(folder / "kernel", _KERNEL, KERNEL, KERNEL - HIGH),
        assemble(folder / "impostor", _IMPOSTOR, PROGRAM, 0x8030_0000),
        assemble(folder / "program", _PROGRAM, PROGRAM, 0x8020_0000),
    ]


def crowd(folder: Path) -> list[Path]:
    return [assemble(folder / "crowd", _CROWD)]
