"""Drives the two puppets of puppets/system.toml, or the images of any other system for the Juno."""

import functools
import struct
from pathlib import Path

import twoworlds
from twoworlds._symbols import Symbols
from twoworlds._tkvm.readings import rtos_ticks

PUPPETS = Path(__file__).parent / "puppets" / "system.toml"
TICK = 200e-6  # of the puppets' RTOS
DESIGNS = ("rtos", "monitor-rtos", "monitor")

YIELD, ATTACH = 0xF200_0000, 0xF200_0001
OK, UNKNOWN_CALL, DENIED = 0, -1, -3


class Image:
    def __init__(self, rig, name):
        self.rig, self.machine, self.name = rig, rig.machine, name

    def address(self, symbol):
        return self.rig.find(symbol, self.name).physical

    def bytes(self, symbol):
        return self.machine.read(self.address(symbol), self.rig.find(symbol, self.name).symbol.size)

    def __getitem__(self, symbol):
        """Its first eight bytes at most, with their sign."""
        return int.from_bytes(self.bytes(symbol)[:8], "little", signed=True)

    def start(self, command, *given):
        values = [self.address(command), 0, *(value % (1 << 64) for value in given)]
        self.machine.write(self.address("mailbox"), struct.pack("<7Q", *(values + [0] * 7)[:7]))

    def do(self, command, *given):
        self.start(command, *given)
        self.rig.wait(lambda: not self["mailbox"])
        return struct.unpack_from("<q", self.bytes("mailbox"), 8)[0]


@functools.cache
def _built(system, settings):
    loaded = twoworlds.load_system(system, dict(settings))
    firmware = twoworlds.build(loaded)
    symbols = Symbols(firmware.elf_files, firmware.relocations)
    return loaded.board, firmware, symbols, functools.cache(symbols.find)


class Rig:
    """A machine whose Normal world has started. The keywords are keys of `hypervisor`."""

    def __init__(self, system=PUPPETS, **hypervisor):
        settings = tuple((f"hypervisor.{key}", value) for key, value in hypervisor.items())
        board, firmware, symbols, self.find = _built(system, settings)
        self.machine = twoworlds.Machine._from_firmware(firmware, board)
        self.machine._symbols = symbols  # reading them takes longer than most tests
        self.rtos, self.normal = Image(self, "rtos"), Image(self, "normal")
        assert self.machine.run_to("main", "normal", time="1s") == "breakpoint", self._clues()

    def wait(self, condition, milliseconds=10):
        for _ in range(milliseconds * 20):
            if condition():
                return
            self.machine.run("50us")
        raise AssertionError(f"it does not happen:\n{self._clues()}")

    @property
    def ticks(self):
        return rtos_ticks(self.machine)

    def growth(self, image, counter, time="4ms"):
        before = image[counter]
        self.machine.run(time)
        return image[counter] - before

    def _clues(self):
        printed = (self.machine.uart_output(uart)[-300:] for uart in ("uart0", "uart1"))
        return "\n".join([str(self.machine.where(0)), *printed, *map(str, self.machine.events[:3])])
