"""The pictures show what is in the machine, on any board."""

import pytest
from matplotlib.text import Text

import twoworlds
from twoworlds import InputError, Machine, pictures

# CPU1, which has the FPU, is in Secure code when a Non-secure IRQ 0 comes.
INTERRUPTED = """
    .fpu fpv5-sp-d16
    .macro poke address, value
    ldr r0, =\\address; ldr r1, =\\value; str r1, [r0]
    .endm
    ldr r0, =0x5001F000; ldr r0, [r0]; cbnz r0, second
    poke 0x50021114, 0x10200000; poke 0x50021118, 0
1:  wfi; b 1b
second:
    poke 0xE000EDDC, 0x20000000; poke 0xE000EDE0, 0x20003FE1; poke 0xE000EDD0, 1
    poke 0x50083000, 0; poke 0x5008301C, 3
    poke 0x20000040, 0x20000101; poke 0x20000100, 0xE7FEE7FE; poke 0xE002ED08, 0x20000000
    poke 0xE000ED88, 0xF00000; poke 0xE000EF34, {fpccr}
    ldr r4, =0x44444444; vmov s31, r4; ldr r4, =0x12345678
    poke 0xE000E380, 1; poke 0xE000E100, 1; poke 0xE000E200, 1
2:  b 2b
"""


def texts(figure):
    assert figure._repr_png_().startswith(b"\x89PNG")
    return [text.get_text() for text in figure.findobj(Text)]


def after(name, shown):
    return shown[shown.index(name) + 1]


@pytest.fixture(scope="module", params=[("tzm-single", "5ms"), ("urtz-two-guests", "12ms")])
def stopped(request):
    """A system, its machine on the first Secure instruction of an exception, and a recording."""
    name, length = request.param
    system = twoworlds.load_system(name)
    machine = Machine.from_system(system)
    machine.start_profile()
    with machine.record() as recording:
        machine.run(length)
    machine.run_to_world_switch()
    assert machine.where().world == "secure"
    return system, machine, recording


def test_a_timeline_has_a_lane_for_each_world_and_partition(stopped):
    system, _, recording = stopped
    partitions = set(system.memory_map()["owner"]) - {"fsbl"}
    assert {"Secure", "Non-secure", *partitions} <= set(texts(pictures.timeline(recording)))
    assert "Non-secure" not in texts(pictures.timeline(recording, end="0.5ms"))
    with pytest.raises(InputError, match="nothing to draw"):
        pictures.timeline(recording, start="1s")


def test_the_security_map_shows_what_the_guests_were_given(stopped):
    _, machine, _ = stopped
    shown = texts(pictures.security_map(machine))
    devices = shown[shown.index("Devices") : shown.index("Interrupts")]
    given, kept = devices[: devices.index("Secure")], devices[devices.index("Secure") :]
    assert len({"uart0", "uart1"} & set(given)) == 1  # the running guest's
    assert len({"uart0", "uart1"} & set(kept)) == 1
    assert any(text.startswith("NS ") for text in shown)
    assert not any(text.startswith("NS ") for text in texts(pictures.security_map(Machine())))


def test_both_banks_are_shown(stopped):
    _, machine, _ = stopped
    values, shown = machine.registers(), texts(pictures.banked_registers(machine))
    name = "vtor" if "xpsr" in values else "vbar"
    assert values[f"{name}_s"] != values[f"{name}_ns"]
    assert {f"{values[name + world]:#010x}" for world in ("_s", "_ns")} <= set(shown)


def test_a_frame_leads_back_to_the_guest(stopped):
    system, machine, _ = stopped
    shown = texts(pictures.stack_frame(machine))
    address = int(after("LR_mon" if "LR_mon" in shown else "return address", shown), 16)
    inside = system.memory_map().query("address <= @address < address + size", engine="python")
    assert address and list(inside["world"]) == ["non-secure"]


def test_cache_lines_have_their_owners_and_worlds(stopped):
    system, machine, _ = stopped
    lines = machine.cache_lines()
    worlds = system.memory_map().groupby("owner")["world"].first()
    assert list(lines["world"]) == list(worlds[lines["owner"]])
    assert not lines.duplicated(["cache", "set", "way"]).any()
    for by, counts in (("owner", lines["owner"]), ("world", lines["world"].str.capitalize())):
        keys = {f"{key} ({count:,})" for key, count in counts.value_counts().items()}
        assert keys <= set(texts(pictures.caches(machine, by=by)))
    with pytest.raises(InputError, match="unknown cache"):
        pictures.caches(machine, "l3")


def test_a_line_is_dirty_once_written(assemble_a9):
    flat_map = """
        poke 0x200004, 0x101C0E; ldr r0, =0x200000; mcr p15, 0, r0, c2, c0, 0
        mov r0, #3; mcr p15, 0, r0, c3, c0, 0
        mrc p15, 0, r0, c1, c0, 0; orr r0, #5; mcr p15, 0, r0, c1, c0, 0
    """
    body = "ldr r2, =0x180040; ldr r1, [r2]; ldr r1, [r2, #32]; str r1, [r2]; 1: wfi; b 1b"
    machine = Machine("zynq7000", [assemble_a9(flat_map + body)])
    machine.run("1ms")
    lines = machine.cache_lines().query("cache == 'cpu0.l1d' and address >= 0x180000")
    assert lines[["address", "set", "dirty"]].to_numpy().tolist() == [
        [0x180040, 2, True],
        [0x180060, 3, False],
    ]


def test_the_bus_and_the_profile_show_where_cycles_were_lost(stopped):
    system, machine, _ = stopped
    statistics, profile = machine.statistics(), machine.profile()
    awake = statistics.cycles.query("state != 'asleep'")["cycles"].sum()
    worst = statistics.stalls.groupby("port")["cycles"].sum().max()
    assert f"{100 * worst / awake:.2f} %" in texts(pictures.bus(machine, system))
    figure = pictures.profile(profile, top=1)
    dearest = profile.functions["cycles"].iloc[0]
    widths = sum(bar.get_width() for bar in figure.axes[0].patches)
    assert widths == pytest.approx(100 * dearest / profile.functions["cycles"].sum())
    assert f"{dearest:,}" in texts(figure)


@pytest.mark.parametrize("lazy", [False, True])
def test_a_secure_frame_has_its_hidden_and_floating_point_parts(assemble, lazy):
    fpccr = 1 << 31 | 1 << 26 | lazy << 30
    machine = Machine("musca-a", [assemble(INTERRUPTED.format(fpccr=fpccr))])
    assert machine.run_to_world_switch(time="10ms") == "world switch"
    shown = texts(pictures.stack_frame(machine))
    assert after("signature", shown) == "0xfefa125a"
    assert after("R4", shown) == "0x12345678"
    assert (after("S31", shown) == "0x44444444") != lazy
    assert shown[shown.index("S31") - 1] == "0x30007ffc"


def test_a_machine_with_nothing_to_show_says_so_or_draws_it_empty():
    for board in ("musca-a", "zynq7000"):
        machine = Machine(board)
        machine.start_profile()
        assert any(": 0 of " in text for text in texts(pictures.caches(machine)))
        assert "0.00 %" in texts(pictures.bus(machine))
        with pytest.raises(InputError, match="profile is empty"):
            pictures.profile(machine.profile())
        with pytest.raises(InputError, match="nothing to draw"):
            pictures.timeline(machine.record())
    with pytest.raises(InputError, match="in no handler"):
        pictures.stack_frame(Machine("musca-a"))


def test_users_names_stay_text(assemble):
    name = r"_$\x{$"
    machine = Machine("musca-a", [assemble("1: b 1b", name=name)], timing=False)
    machine.start_profile()
    with machine.record(functions=True) as recording:
        machine.run("10us")
    assert f"{name}.elf" in texts(pictures.timeline(recording))
    assert f"_start  ({name}.elf, CPU0)" in texts(pictures.profile(machine.profile()))
