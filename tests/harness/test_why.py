"""`why` against what firmware experiences, under random settings of every filter."""

import random
import struct
from typing import NamedTuple

import pytest

from twoworlds import InputError, Machine

SEEDS = range(4)
PROBES = 150
WORLDS = ("secure", "non-secure")
ACCESSES = ("read", "write", "fetch")


class Probe(NamedTuple):
    address: int
    world: str
    access: str
    privileged: bool = True


def pokes(*pairs):
    return "\n".join(f"ldr r0, ={at:#x}; ldr r1, ={value:#x}; str r1, [r0]" for at, value in pairs)


def results(machine, address, count):
    assert machine.run("100ms") == "exit"
    return struct.unpack(f"<{count}I", machine.read(address, 4 * count))


def ask(machine, probe):
    return machine.why(*probe[:3], privileged=probe.privileged)


def assert_same_rulings(machine, probes):
    """The events of the run name the same units, registers and writers, in order."""

    def told(ruling):
        return ruling.unit, ruling.register, ruling.register_value, ruling.rule, ruling.writer

    refusals = [ask(machine, probe).refusal for probe in probes]
    denied = [event for event in machine.events if event.kind == "denied"]
    assert list(map(told, denied)) == [told(refusal) for refusal in refusals if refusal]


MUSCA_MEMORY = 0x2001_0000  # iSRAM2 and 3
MUSCA_DEVICES = (0x4000_0008, 0x4000_1008, 0x4000_2000)  # reload registers
MUSCA_STUBS = 0x2000_8000
MUSCA_RESULTS = 0x3000_1000
# Each probe leaves SFSR's low byte, then those of both worlds' CFSR, then the BusFault's.
MUSCA_PROBER = """
    ldr r4, =probes; ldr r5, ={results}; ldr r6, =0x47704770
next:
    ldr r0, =0x2000F000; msr msp_ns, r0
    ldm r4!, {{r0, r1}}
    cbz r1, done
    tst r1, #1
    beq 1f
    blx r1
    b record
1:  blxns r1
record:
    ldr r0, =0xE000EDE4; ldr r1, [r0]; str r1, [r0]; strb r1, [r5]
    ldr r0, =0xE000ED28; ldr r1, [r0]; str r1, [r0]
    ldr r0, =0xE002ED28; ldr r2, [r0]; str r2, [r0]
    orrs r1, r2; strh r1, [r5, #2]; adds r5, #4
    b next
done:
    exit 0
    .thumb_func
fault:
    ldr r0, =0x30008000; mov sp, r0
    ldr r0, =record; mov r1, #1 << 24; push {{r0, r1}}; sub sp, #24
    ldr r0, =0xFFFFFFF9; bx r0
    .ltorg
    .balign 8
stubs:
    ldr.w r0, [r0]; bx lr; nop
    str.w r6, [r0]; bx lr; nop
    adds r0, #1; bx r0; nop; nop
    ldrt r0, [r0]; bx lr; nop
    strt r6, [r0]; bx lr; nop
    .balign 128
vectors:
    .word 0, 0, 0, fault
probes:
"""


def musca_settings(rng):
    def region(base):
        first, last = sorted(rng.randrange(0, 0x1_0000, 32) for _ in range(2))
        return base + first, base + last

    settings = [(0x5008_0010, 1), (0x5008_0014, rng.randrange(4))]  # bus errors; NSCCFG
    settings += [(at, rng.randrange(8)) for at in (0x5008_0070, 0x5008_00B0, 0x4008_00B0)]
    for mpc, blocks in (
        (0x5008_4000, 15),
        *((m, rng.randrange(16)) for m in (0x5008_5000, 0x5008_6000)),
    ):
        settings += [(mpc, 0x10), (mpc + 0x1C, blocks)]
    attributed = [(MUSCA_STUBS, MUSCA_STUBS + 0x7FE0), (0x4000_0000, 0x4000_1FE0)]
    attributed += [region(MUSCA_MEMORY + alias) for alias in (0, 0, 0, 1 << 28)]
    for number, (first, last) in enumerate(attributed):
        flags = rng.choice((1, 1, 3)) if number > 1 else 1
        settings += [(0xE000_EDD8, number), (0xE000_EDDC, first), (0xE000_EDE0, last | flags)]
    for mpu in (0xE000_ED94, 0xE002_ED94):
        protected = [(0x4000_0002, 0x5000_2FE0)]
        for alias in (0, 0, 1 << 28):
            first, last = region(MUSCA_MEMORY + alias)
            protected.append((first | rng.randrange(8), last))
        for number, (rbar, last) in enumerate(protected):
            settings += [(mpu + 4, number), (mpu + 8, rbar), (mpu + 12, last | 1)]
        settings.append((mpu, 5))
    return [*settings, (0xE000_EDD0, 1)]


def musca_probe(rng):
    access = rng.choice(ACCESSES)
    in_memory = access == "fetch" or rng.random() < 0.6
    address = (
        MUSCA_MEMORY + rng.randrange(0, 0x1_0000, 4) if in_memory else rng.choice(MUSCA_DEVICES)
    )
    privileged = access == "fetch" or rng.random() < 0.7
    return Probe(address + rng.choice((0, 0, 1 << 28)), rng.choice(WORLDS), access, privileged)


def musca_prober(assemble, seed):
    rng = random.Random(seed)
    probes = [musca_probe(rng) for _ in range(PROBES)]
    body = "ldr r0, =0xE000ED08; ldr r1, =vectors; str r1, [r0]\n" + pokes(*musca_settings(rng))
    body += MUSCA_PROBER.format(results=MUSCA_RESULTS)
    for probe in probes:
        stub = 8 * (ACCESSES.index(probe.access) + (0 if probe.privileged else 3))
        start = "stubs + 1" if probe.world == "secure" else MUSCA_STUBS
        body += f".word {probe.address}, {start} + {stub}\n"
    image = assemble(body + ".word 0, 0")

    def make():
        machine = Machine("musca-a", [image])
        machine.write(MUSCA_STUBS, machine.read(machine.address_of("stubs"), 40))
        machine.write(MUSCA_MEMORY, b"\x70\x47" * 0x4000)  # BX LR
        machine.write(MUSCA_MEMORY + 0x8000, b"\x70\x47" * 0x4000)
        return machine

    return make, probes


def test_why_foretells_each_fault_on_the_musca(assemble):
    faults = {"SAU": "SecureFault", "IDAU": "SecureFault", "MPU": "MemManage"}
    masks = {"SecureFault": 0xFF, "MemManage": 0xFF_0000, "BusFault": 0xFF00_0000}
    seen = set()
    for seed in SEEDS:
        make, probes = musca_prober(assemble, seed)
        machine = make()
        for probe, status in zip(probes, results(machine, MUSCA_RESULTS, PROBES), strict=True):
            answer = ask(machine, probe)
            expected = [] if answer.allowed else [faults.get(answer.refusal.unit, "BusFault")]
            assert [name for name, mask in masks.items() if status & mask] == expected, answer
            seen.add(answer.refusal and answer.refusal.unit)
        assert_same_rulings(machine, probes)
    assert seen == {None, "SAU", "IDAU", "MPU", "isram2_mpc", "isram3_mpc", "APB0 PPC"}


ZYNQ_RESULTS = 0x20_0000
ZYNQ_DEVICES = (
    *(0xE000_2000, 0xE000_4000, 0xE000_7000, 0xE000_8000, 0xE000_B000, 0xE010_0000, 0xE200_0000),
    *(0x4000_0000, 0x8000_0000, 0xF800_1030, 0xF800_2030, 0xF000_0000),
)
BX_LR = 0xE12F_FF1E
# Each probe leaves 1 if it aborted. The list ends twice: after each world's share.
ZYNQ_PROBER = """
    ldr r4, =probes; ldr r5, ={results}; ldr r6, ={bx_lr}
    mov r0, #0x30; mcr p15, 0, r0, c1, c1, 0
start:
    ldr r0, =vectors; mcr p15, 0, r0, c12, c0, 0
next:
    cpsie a, #0x13
    ldm r4!, {{r0, r1}}
    mov r7, #0
    blx r1
    dsb; isb
record:
    str r7, [r5], #4
    b next
read: ldr r0, [r0]; bx lr
write: str r6, [r0]; bx lr
fetch: bx r0
leave:
    cps #0x16; mov r0, #0x31; mcr p15, 0, r0, c1, c1, 0; isb
    mov r0, #0xD3; msr spsr_cxsf, r0; ldr lr, =start; movs pc, lr
done:
    exit 0
    .ltorg
    .balign 32
vectors:
    b .; b .; b .; nop; mov r7, #1; b record
probes:
"""


def zynq_probe(rng, world):
    access = rng.choice(ACCESSES)
    ddr = rng.randrange(16) << 26 | rng.randrange(1 << 24, 1 << 26, 4)
    places = [ddr, rng.randrange(0, 0x3_0000, 4), rng.randrange(0xFFFF_0000, 0xFFFF_F000, 4)]
    places += rng.sample(ZYNQ_DEVICES, 0 if access == "fetch" else 3)
    return Probe(rng.choice(places), world, access)


def zynq_prober(assemble_a9, seed):
    rng = random.Random(seed)
    shares = [
        [zynq_probe(rng, w) for _ in range(n)]
        for w, n in zip(WORLDS, (30, PROBES - 30), strict=True)
    ]
    registers = (
        0xF800_0400,
        0xF800_0404,
        0xE020_0008,
        0xE020_0018,
        0xE020_001C,
        0xF890_001C,
        0xF890_0020,
    )
    body = pokes(
        (0xF800_0008, 0xDF0D),
        (0xF800_0430, rng.getrandbits(32) | 1),
        (0xF890_0028, rng.choice((0x3F, 0x3B))),
        *((register, rng.getrandbits(32)) for register in registers),
    )
    body += ZYNQ_PROBER.format(results=ZYNQ_RESULTS, bx_lr=BX_LR)
    for share, end in zip(shares, ("leave", "done"), strict=True):
        body += "".join(f".word {p.address}, {p.access}\n" for p in share) + f".word 0, {end}\n"
    image, probes = assemble_a9(body), shares[0] + shares[1]

    def make():
        machine = Machine("zynq7000", [image])
        for probe in probes:
            if probe.access == "fetch":
                machine.write(probe.address, struct.pack("<I", BX_LR))
        return machine

    return make, probes


def test_why_foretells_each_abort_on_the_zynq(assemble_a9):
    seen = set()
    for seed in SEEDS:
        make, probes = zynq_prober(assemble_a9, seed)
        machine = make()
        for probe, aborted in zip(probes, results(machine, ZYNQ_RESULTS, PROBES), strict=True):
            answer = ask(machine, probe)
            assert answer.allowed != bool(aborted), answer
            seen.add(answer.refusal and answer.refusal.unit)
        assert_same_rulings(machine, probes)
    assert seen == {None, "TZASC", "TZMA", "TZPC", "Secure-only port"}


@pytest.fixture(params=["musca-a", "zynq7000"])
def prober(request, assemble, assemble_a9):
    return musca_prober(assemble, 0) if request.param == "musca-a" else zynq_prober(assemble_a9, 0)


def test_asking_changes_nothing(prober):
    make, probes = prober

    def story(asked):
        machine = make()
        while machine.run("100us") != "exit":
            for probe in asked:
                ask(machine, probe)
        devices = [dict(machine.registers(name)) for name in machine._platform.devices()]
        return machine.time, machine.events, dict(machine.registers()), devices

    assert story(probes[::5]) == story([])


def test_the_map_agrees_with_why(prober):
    machine = prober[0]()
    machine.run("100ms")
    ranges, _ = machine._security_map()
    assert {"secure", "non-secure"} <= {part.security for part in ranges}
    for part in ranges:
        ends = (part.address, part.address + part.size - 4)
        for address in ends if part.name.startswith(("isram", "ddr", "ocm")) else ends[:1]:
            answer = machine.why(address, "non-secure")
            assert answer.target == part.name
            if not answer.refusal or answer.refusal.unit != "MPU":
                assert answer.allowed == (part.security == "non-secure"), answer


def test_the_map_knows_each_interrupts_world(assemble, assemble_a9):
    for board, image, expected in (
        ("musca-a", assemble(pokes((0xE000_E380, 1 << 4)) + "; exit 0", "m"), (4, "timer1")),
        ("zynq7000", assemble_a9(pokes((0xF8F0_1088, 1 << 18)) + "; exit 0", "a"), (82, "uart1")),
    ):
        machine = Machine(board, [image])
        machine.run("1ms")
        _, interrupts = machine._security_map()
        assert [line[:2] for line in interrupts if line.world == "non-secure"] == [expected]


def test_an_answer_reads_as_the_units_in_order(assemble):
    machine = Machine("musca-a", [assemble(pokes((0xE000_EDD0, 2)) + "; exit 0")])
    machine.run("1ms")
    lines = str(machine.why(0x2000_2000, "non-secure", "write")).splitlines()
    assert lines[0] == "A Non-secure write at 0x20002000 (isram0) is refused by isram0_mpc."
    assert [line.split(":")[0] for line in lines if line[0].isdigit()] == [
        *("1. SAU passes", "2. IDAU passes", "3. MPU passes", "4. isram0_mpc refuses silently")
    ]
    assert "SAU_CTRL was last written by CPU0 (Secure, 0x1020000e in _start) at" in lines[2]
    assert lines[-1] == "    BLK_LUT was never written since reset"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((0, "nonsecure"), "did you mean 'non-secure'"),
        ((0, "secure", "jump"), "unknown access 'jump'"),
        ((1 << 32,), "not a 32-bit address"),
        ((-1,), "not a 32-bit address"),
    ],
)
def test_a_bad_question_gets_one_clear_error(arguments, message):
    with pytest.raises(InputError, match=message):
        Machine("musca-a").why(*arguments)
