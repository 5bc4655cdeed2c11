"""Firmware times itself with the cycle counter, and meets the documented costs."""

import pytest

from twoworlds import Machine, load_board

PASSES = 50
PRELUDE = """
    ldr r0, =0xE000EDFC; mov r1, #1 << 24; str r1, [r0]
    ldr r8, =0xE0001000; movs r1, #1; str r1, [r8]
    ldr r0, =0x50010004; movs r1, #{cache}; str r1, [r0]
    ldr r6, =0x30000000; ldr r5, =0x30018000; ldr r4, =0x50000000
    str r6, [r6]; ldr r2, =0x7FFFFFFF; movs r3, #1; movs r7, #{passes} + 1
    .balign 16
1:  {body}
    cmp.w r7, #{passes} + 1; it eq; ldreq.w r9, [r8, #4]
    subs.w r7, #1; bne.w 1b
    ldr r10, [r8, #4]
    exit 0
    .balign 4
literal: .word 0
leaf: bx lr
"""


@pytest.fixture
def cost(assemble):
    def one_pass(body, address, cache, settings):
        image = assemble(PRELUDE.format(body=body, cache=cache, passes=PASSES), address=address)
        machine = Machine(load_board(settings={"boot_vector": address, **settings}), [image])
        assert machine.run("50ms") == "exit"
        registers = machine.registers()
        return (registers["r10"] - registers["r9"]) / PASSES

    def measure(body, address=0x1000_0000, cache=1, **settings):
        """What four more copies of `body` add to a loop, each."""
        short, long = (
            one_pass(f".rept {copies}\n{body}\n.endr", address, cache, settings)
            for copies in (4, 8)
        )
        return round((long - short) / 4, 1)

    return measure


@pytest.mark.parametrize(
    ("body", "cycles"),
    [
        ("add.w r0, r1, r2", 1),
        ("ldr r0, [r6]; adds r1, r2", 2),
        ("ldr r0, [r6]; adds r1, r0", 3),
        ("ldr r0, [r6]; str r0, [r6]", 2),
        ("add r0, r1, r2, lsl #2; adds r1, r0", 3),
        ("mla r0, r1, r2, r0", 1),
        ("muls r0, r1", 2),
        ("ldrd r0, r1, [r6]", 2),
        ("push {r0-r3}; pop {r0-r3}", 8),
        ("ldr r0, [r6, #1]", 2),
        ("ldr r0, literal; adds r1, r2", 3),
        ("udiv r0, r3, r2", 2),
        ("udiv r0, r2, r3", 11),
        ("cmp r3, #0; beq.n 2f; 2:", 1),
        (".balign 4; cmp r3, #1; beq.n 2f; .word 0; 2:", 3),
        (".balign 4; mov r0, r1; b.n 2f; .word 0; 2:", 2),
        ("cmp r3, #0; it eq; udiveq r0, r2, r3", 2),
    ],
)
def test_instruction_costs(cost, body, cycles):
    assert cost(body) == cycles


def test_code_in_isram_shares_the_system_bus_with_data(cost):
    assert cost("ldr.w r0, [r6]") == 1
    assert cost("ldr.w r0, [r6]", address=0x3001_0000) == 2


def test_a_literal_costs_nothing_extra_in_isram(cost):
    assert cost("ldr r0, literal; adds r1, r2", address=0x3001_0000) == 2


def test_flash_reads_are_sequential_until_a_jump(cost):
    flash = {"memories.qspi.wait_states": 9, "memories.qspi.seek_cycles": 50}
    assert cost("add.w r0, r1, r2", address=0x1020_0000, cache=0, **flash) == 10
    assert cost("b.w 2f; .space 16; 2:", address=0x1020_0000, cache=0, **flash) == 50 + 2 * 10
    assert cost("add.w r0, r1, r2", address=0x1020_0000, cache=1, **flash) == 1


def test_the_bridge_and_the_peripheral_bus_cost_their_parameters(cost):
    assert cost("ldr r0, [r5]", **{"bridge.cycles": 7}) == 8
    assert cost("ldr r0, [r4]", **{"buses.base.wait_states": 4}) == 5
