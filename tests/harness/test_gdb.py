"""The GDB stub, with gdb-multiarch and with clients that know no manners."""

import json
import random
import re
import shlex
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from twoworlds import GdbServer, InputError, Machine

COUNTER = """
    ldr r4, =datum; movs r5, #0
again:
    adds r5, #1
    cmp r5, #3
    it eq
    streq r5, [r4]
    bl leaf
    cmp r5, #5; bne again
    ldrex r6, [r4]
last:
    cmp r6, #3; bne failed
    exit 0
failed:
    exit 1
    .type leaf, %function
leaf:
    nop; nop; bx lr
    .size leaf, . - leaf
    .global datum; .set datum, {ram}
"""
RAM = {"musca-a": 0x3000_0100, "zynq7000": 0x20_0000}
PATIENCE = 120


@pytest.fixture(params=list(RAM))
def board(request):
    return request.param


@pytest.fixture
def program(board, assemble, assemble_a9):
    build = assemble if board == "musca-a" else assemble_a9
    return lambda body: build(body.format(ram=RAM[board]), 'a "name" with spaces')


def gdb(command, *lines):
    """What it printed."""
    options = [word for line in lines for word in ("-ex", line)]
    result = subprocess.run(
        [*command, "-nx", "-batch", *options],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=PATIENCE,
    )
    return result.stdout


def debug(machine, *lines):
    server = GdbServer(machine)
    with ThreadPoolExecutor() as pool:
        printed = pool.submit(gdb, server.command, *lines)
        return server.serve("200ms"), printed.result()


def values(printed):
    return re.findall(r"^\$\d+ = (.*)$", printed, re.MULTILINE)


def cycles(machine):
    return machine.time, machine.statistics().cycles.to_dict("records")


def test_breakpoints_watchpoints_and_steps_change_no_cycle(board, program):
    elf = program(COUNTER)
    machine, free = Machine(board, [elf]), Machine(board, [elf])
    datum = f"*(int*){RAM[board]}"
    ending, printed = debug(
        machine,
        *("p $pc == _start", "info threads"),
        *("break *leaf", "continue", "continue", "p $r5", "stepi 2", "p $pc", "delete"),
        *(f"watch {datum}", "continue", "p $r5", "delete"),
        *(f"rwatch {datum}", "continue", "p $pc", "p $r6", "monitor time", "continue"),
    )
    assert re.search(r"Thread 1 \(CPU0, Secure, \w+ mode\).*\n.*Thread 2 \(CPU1", printed), printed
    at_start, second, stepped, third, loaded, value = values(printed)
    assert (at_start, second, third, value) == ("1", "2", "3", "3")
    assert re.search(r"<leaf\+[48]>", stepped) and loaded.endswith("<last>")
    assert "Old value = 0\nNew value = 3" in printed
    assert "exited normally" in printed
    assert (ending, free.run(), cycles(machine)) == ("exit", "exit", cycles(free))


def test_registers_and_memory_can_be_written(board, program):
    machine = Machine(board, [program(COUNTER)])
    banked = "msp_ns" if board == "musca-a" else "sp_mon"
    ending, printed = debug(
        machine,
        *("break *leaf", "continue", "set $r5 = 4", f"set ${banked} = 0x1230", "stepi", "p $pc"),
        *(f"set *(int*){RAM[board]} = 7", "continue", "p $r5", "p $secure", "set $secure = 0"),
        *("x/x 0xD0000000", "delete", "continue"),
    )
    stepped, fifth, secure = values(printed)
    assert re.search(r"<leaf\+[24]>", stepped) and (fifth, secure) == ("5", "1")
    assert 'Could not write register "secure"' in printed
    assert "Cannot access memory at address 0xd0000000" in printed
    assert (machine.registers()["r6"], machine.registers()[banked]) == (7, 0x1230)
    assert (ending, machine.exit_status) == ("exit", 1)
    assert "exited with code 01" in printed


def test_the_fpu_is_read_and_written(assemble_a9):
    elf = assemble_a9("""
        .fpu neon
        mov r0, #0xF00000; mcr p15, 0, r0, c1, c0, 2; isb; mov r0, #1 << 30; vmsr fpexc, r0
        vmov.f64 d17, #1.5
    add: vadd.f64 d0, d17, d18
    done: b .""")
    lines = ("break *add", "continue", "p $d17", "set $d18 = 2", "stepi", "p $d0")
    ending, printed = debug(Machine("zynq7000", [elf]), *lines, "kill")
    assert (ending, values(printed)) == ("killed", ["1.5", "3.5"]), printed


@pytest.mark.parametrize(
    ("system", "bank"), [("tzm-single", "vtor"), ("urtz-one-guest", "vbar")], ids=["m33", "a9"]
)
def test_it_steps_through_a_world_switch_with_both_worlds_symbols(system, bank):
    scout = Machine.from_system(system)
    scout.run_to_world_switch()
    entry = scout.where()
    guest = entry.image
    scout.run_to("main", guest)

    machine = Machine.from_system(system)
    ending, printed = debug(
        machine,
        *("monitor world on", "continue", "p $secure", "p/x $pc", "monitor world off"),
        *(f"break *{scout.where().pc}", "continue", "info symbol $pc", "delete"),
        *(f"p ${bank}_s != ${bank}_ns", "monitor world on", "continue", "p $secure", "detach"),
    )
    assert values(printed) == ["0", f"{entry.pc:#x}", "1", "1"], printed
    assert re.search(rf"^main in section \S+ of .*{guest}", printed, re.MULTILINE), printed
    assert ending == "detached"
    assert machine.run("1ms") == "time"


def test_stepi_follows_an_smc_into_the_monitor(assemble_a9):
    elf = assemble_a9("""
        .arch_extension sec
        poke 0xF8000008, 0xDF0D; poke 0xF8000430, 1  @ the first 64 MiB are Non-secure
        adr r0, table; mcr p15, 0, r0, c12, c0, 1
        mov r0, #1; mcr p15, 0, r0, c1, c1, 0; isb
    call: smc #0
    back: b .
        .balign 32; table: nop; nop
    monitor: movs pc, lr""")
    look = ("p $secure", "info symbol $pc")
    lines = ("break *call", "continue", *look, "stepi", *look, "p $lr_mon == back", "stepi", *look)
    _, printed = debug(Machine("zynq7000", [elf]), *lines)
    assert values(printed) == ["0", "1", "1", "0"]
    assert re.findall(r"^(\w+) in section", printed, re.MULTILINE) == ["call", "monitor", "back"]


def test_each_core_is_a_thread_and_debugging_both_changes_nothing():
    machine, free = Machine.from_system("tzm-amp"), Machine.from_system("tzm-amp")
    machine.run_to_world_switch(core=1)
    rounds = ("thread 2", "p $secure", "stepi 20", "thread 1", "p $secure", "p $_thread")
    _, printed = debug(machine, *rounds, "thread 2", "stepi", "p $_thread", "p $pc")
    assert values(printed)[:4] == ["0", "1", "1", "2"], printed
    assert f"{machine.registers('cpu1')['pc']:#x}" in values(printed)[4]
    for each in (machine, free):
        each._execution.run(30 * 10**9 - each._execution.now)
    assert cycles(machine) == cycles(free)


def test_the_command_line_says_its_port_and_runs_on_after_a_detach(board, program, tmp_path):
    command = [sys.executable, "-m", "twoworlds", "run", "--board", board, program(COUNTER)]
    options = ["--gdb", "0", "--time", "1ms", "--json", tmp_path / "out.json"]
    with subprocess.Popen(
        [*command, *options], stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as run:
        try:
            assert "waiting for GDB on port" in run.stderr.readline()
            printed = gdb(shlex.split(run.stderr.readline()), "break *leaf", "continue", "detach")
            assert "Breakpoint 1, " in printed
            assert run.wait(PATIENCE) == 0
        finally:
            run.kill()
    assert json.loads((tmp_path / "out.json").read_text())["stop"] == "exit"


def test_it_listens_on_loopback_and_refuses_a_port_that_it_cannot_have():
    machine = Machine()
    server = GdbServer(machine)
    with server._listener:
        assert server._listener.getsockname() == ("127.0.0.1", server.port)
        with pytest.raises(InputError, match="in use"):
            GdbServer(machine, server.port)
    with pytest.raises(InputError, match="65535"):
        GdbServer(machine, 65536)


class Client:
    def __init__(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port), PATIENCE)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._received = b""

    def send(self, packet):
        self.socket.sendall(b"$%s#%02x" % (packet, sum(packet) % 256))

    def next(self):
        """A packet, or the "-" that refuses one."""
        while not (found := re.match(rb"\+*(?:(-)|\$([^#]*)#..)", self._received)):
            more = self.socket.recv(1 << 16)
            assert more, "the stub has gone"
            self._received += more
        self._received = self._received[found.end() :]
        return found[1] or found[2]

    def ask(self, packet):
        self.send(packet)
        while re.fullmatch(rb"O(?:[0-9a-f]{2})+", reply := self.next()):
            pass  # text for the console
        return reply


@contextmanager
def connected(machine, ending="detached"):
    server = GdbServer(machine)
    with ThreadPoolExecutor() as pool:
        served = pool.submit(server.serve)
        client = Client(server.port)
        with client.socket:
            yield client
        assert served.result(PATIENCE) == ending


@pytest.mark.parametrize("body", ["b .", "1: wfi; b 1b"], ids=["busy", "asleep"])
def test_ctrl_c_stops_the_cores(board, program, body):
    machine = Machine(board, [program(f"movs r3, #9; {body}")])
    with connected(machine) as client:
        for _ in range(2):
            client.send(b"vCont;c")
            client.socket.sendall(b"\x03")
            while (reply := client.next()).startswith(b"O"):
                pass
            assert reply == b"T02thread:1;"
        assert client.ask(b"p3") == b"09000000"
        assert (client.ask(b"P3=07000000"), client.ask(b"p3")) == (b"OK", b"07000000")


def test_a_client_that_vanishes_leaves_a_machine_that_runs_freely(board, program):
    machine = Machine(board, [program("again: nop; b again")])
    with connected(machine) as client:
        assert client.ask(b"Z0,%x,2" % machine.address_of("again")) == b"OK"
        assert client.ask(b"c").startswith(b"T05")
        client.socket.sendall(b"$m0,")
    assert machine.run_to_fault(time="10us") == "time"


def test_a_lockup_is_a_stop_that_can_be_examined(assemble):
    with connected(Machine("musca-a", [assemble("udf #0; .org 12; .word 0")]), "lockup") as client:
        assert client.ask(b"c") == b"T06thread:1;"


def test_bad_packets_get_an_error_and_nothing_reaches_the_host(board, program, tmp_path):
    secret = tmp_path / "secret"
    secret.write_text("secret")
    name = bytes(secret).hex().encode()
    with connected(Machine(board, [program("b .")])) as client:
        for packet in [
            *(b"m", b"m0", b"m-1,4", b"m0,ffffffff", b"mffffffff,2", b"m100000000,1", b"m0x10,4"),
            *(b"M0,4:00", b"M0,1:zz", b"pffffffff", b"P0=00", b"Pffff=00000000", b"Hg3", b"T0"),
            *(b"Z5,0,0", b"Z0,0", b"vCont", b"vCont;x", b"vCont;s:9", b"c0", b"qRcmd,f"),
            b"qXfer:features:read:%s:0,100" % bytes(secret),
            b"qXfer:exec-file:read::0,100",
            b"M0,80000:" + b"00" * 0x80000,
        ]:
            assert client.ask(packet) == b"E01", packet[:40]
        for packet in [b"", b"\xff", b"vFile:open:%s,1,0" % name, b"vFile:unlink:" + name]:
            assert client.ask(packet) == b""
        assert client.ask(b"vRun;" + name) == b""
        assert client.ask(b"qRcmd," + f"shell rm {secret}".encode().hex().encode()) == b"OK"
        for broken in (b"$g#00", b"$g#zz"):
            client.socket.sendall(broken)
            assert client.next() == b"-"
        replies = [client.ask(b"Z0,%x,2" % (2 * n)) for n in range(300)]
        assert (replies[0], replies[-1]) == (b"OK", b"E01")
    assert secret.read_text() == "secret"


def test_random_packets_are_all_answered(board, program):
    choose = random.Random(7)

    def number():
        edges = [0, 1, 2, 4, 15, 16, RAM[board], 0xE000_ED00, 0xF8F0_0100, 0xFFFF_FFFF, 1 << 32]
        return b"%x" % choose.choice([*edges, choose.getrandbits(32), choose.randrange(128)])

    def word():
        return choose.randbytes(choose.choice([4, 4, 4, 8])).hex().encode()

    makers = [
        lambda: b"m%s,%s" % (number(), number()),
        lambda: b"M%s,4:%s" % (number(), word()),
        lambda: b"P%x=%s" % (choose.randrange(choose.choice([17, 128])), word()),
        lambda: b"%c%d,%s,%s" % (choose.choice(b"zZ"), choose.randrange(6), number(), number()),
        lambda: b"Hg%d" % choose.randrange(-1, 4),
        lambda: choose.choice([b"g", b"?", b"s", b"vCont;s:1;c", b"vCont;s:2", b"qRcmd," + word()]),
    ]
    server = GdbServer(Machine(board, [program("b .")]))
    with ThreadPoolExecutor() as pool:
        served, client = pool.submit(server.serve), Client(server.port)
        with client.socket:
            replies = set()
            for _ in range(1500):
                packet = bytearray(choose.choice(makers)())
                if choose.random() < 0.2:
                    spoilt = choose.randrange(len(packet))
                    packet[spoilt] = choose.choice([b for b in range(256) if b not in b"$#kDc"])
                client.send(bytes(packet))
                client.socket.sendall(b"\x03")  # in case it has set the cores running
                while re.fullmatch(rb"O(?:[0-9a-f]{2})+", reply := client.next()):
                    pass
                replies.add(reply[:2])
            assert replies >= {b"OK", b"E0", b"T0", b""}
            client.socket.sendall(choose.randbytes(100_000))
            client.send(b"qAttached")
            while client.next() != b"1":
                pass
        assert served.result(PATIENCE) in ("detached", "lockup")
