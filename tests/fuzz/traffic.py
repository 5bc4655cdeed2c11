"""Random accesses to whatever devices a board has."""

import random
import re
from dataclasses import dataclass
from pathlib import Path

from fuzz.mutation import WORD, any_word, few, packed, word_near
from fuzz.player import ARENA_BYTES, Script
from fuzz.rig import SCRIPTS
from twoworlds import Machine

_SOURCES = Path(__file__).parents[2] / "vp"
_M33_PRIVATE = (0xE000_0000, 0xE000_1000, 0xE000_E000, 0xE002_E000)
_SECURE_ALIAS = 0x1000_0000
_CFI_COMMANDS = (0x01, 0x10, 0x20, 0x2F, 0x40, 0x50, 0x60, 0x70, 0x90, 0x98, 0xD0, 0xE8, 0xFF)
_SCMI_MAILBOX = 0x0400_0DC0


@dataclass(frozen=True)
class Device:
    name: str
    base: int
    size: int
    registers: list[int]  # their offsets
    constants: list[int]  # from its model's source: keys, commands and masks


def discover(machine: Machine) -> list[Device]:
    """Devices come from the board and registers from the models, so new ones need nothing here."""
    platform, values = machine._platform, machine.board._for_platform()
    sources = _model_sources()
    devices = []
    for name in platform.devices():
        if f"devices.{name}.base" in values:
            base, size = (int(values[f"devices.{name}.{key}"]) for key in ("base", "size"))
            names = set(platform.device_registers(name))
            constants = max(sources, key=lambda source: len(names & source[0]))[1]
            devices.append(Device(name, base, size, platform.register_offsets(name), constants))
    for base in _M33_PRIVATE if values["board"] == "musca-a" else ():
        known = [at for at in range(0, 0x1000, 4) if platform.private_word(0, base + at)]
        # Most of them read as zero, and lie in these ranges.
        known += [*range(0, 0x20, 4), *range(0x100, 0x480, 0x80), *range(0xD00, 0xDF0, 4)]
        known += [0xDFC, 0xF00, 0xF34, 0xF38, 0xF3C]
        devices.append(Device(f"core {base:#x}", base, 0x1000, known, [0x05FA_0000]))
    for name in ("flash", "secure_flash") if values["board"] == "juno" else ():
        base, size = (int(values[f"memories.{name}.{key}"]) for key in ("base", "size"))
        places = [0, 4, 8, 0x40, 0x3_FFFC, 0x4_0000, size - 4]
        devices.append(Device(name, base, size, places, [0x1_0001 * n for n in _CFI_COMMANDS]))
    return devices


def _model_sources() -> list[tuple[set[str], list[int]]]:
    """The quoted names and the hexadecimal numbers of each model, which may have several files."""
    texts = {path: path.read_text() for path in sorted(_SOURCES.rglob("*.[ch]*"))}
    models = []
    for header in (path for path in texts if path.suffix == ".h"):
        stem = header.stem.removesuffix("_registers")
        text = "".join(text for path, text in texts.items() if path.stem.startswith(stem))
        digits = re.findall(r"0x([0-9A-F]+)", text.replace("'", ""))
        numbers = {int(number, 16) & WORD for number in digits}
        models.append((set(re.findall(r'"(\w+)"', text)), [0, *sorted(numbers)]))
    return sorted(models, key=lambda model: len(model[0]))


class Traffic:
    """Dwells on a few devices and a few of their registers, since state builds up slowly."""

    def __init__(self, rng: random.Random, board: str, devices: list[Device]) -> None:
        self._rng, self._devices, self._kind = rng, devices, SCRIPTS[board]
        weights = [min(len(device.registers), 16) + 1 for device in devices]
        self.chosen = rng.choices(devices, weights, k=rng.randint(1, 3))
        self._favourites = [self._place(rng.choice(self.chosen)) for _ in range(8)]
        self._non_secure = rng.choice([0, 0, 0.1, 0.5])

    def fill_arenas(self, machine: Machine) -> None:
        """With what bus masters may be pointed at: programs, descriptors and bitstreams."""
        rng = self._rng
        for arena in self._kind.ARENAS:
            parts = (rng.choice([self._words, self._dma_program])() for _ in range(32))
            machine.write(arena, b"".join(part[:64].ljust(64, b"\0") for part in parts))

    def add_to(self, script: Script, steps: int) -> None:
        rng = self._rng
        for _ in range(steps):
            device = rng.choice(self.chosen if rng.random() < 0.998 else self._devices)
            if rng.random() < 0.05:
                script.wait(1 << rng.randrange(11))
            elif rng.random() < 0.1 and device.name in self._OPENINGS:
                self._OPENINGS[device.name](self, script, device)
            else:
                favourite = rng.random() < 0.4
                self._access(
                    script, *rng.choice(self._favourites) if favourite else self._place(device)
                )

    def _access(self, script: Script, device: Device, offset: int) -> None:
        rng = self._rng
        kind = rng.choice([*["str"] * 16, *["ldr"] * 4, *script.ACCESSES])
        offset += rng.randrange(4) if kind[-1] in "bh" or rng.random() < 0.01 else 0
        secure = rng.random() >= self._non_secure
        address = device.base + offset
        if script.BOARD == "musca-a" and secure and address < _M33_PRIVATE[0]:
            address |= _SECURE_ALIAS if rng.random() < 0.9 else 0
        state = {"secure": secure, "privileged": rng.random() < 0.97}
        script.access(kind, address, self._value(device), **state)

    def _place(self, device: Device) -> tuple[Device, int]:
        rng = self._rng
        if device.registers and rng.random() < 0.97:
            return device, rng.choice(device.registers)
        return device, any_word(rng) % device.size & ~3

    def _pointer(self) -> int:
        rng = self._rng
        if rng.random() < 0.8:
            return rng.choice(self._kind.ARENAS) + 64 * rng.randrange(32)
        device, offset = self._place(rng.choice([*self.chosen, rng.choice(self._devices)]))
        return rng.choice([device.base + offset, self._kind.ARENAS[0] + ARENA_BYTES - 3, WORD])

    def _value(self, device: Device) -> int:
        rng = self._rng
        constant, noise = rng.choice(device.constants), rng.getrandbits(32)
        sparse = noise & rng.getrandbits(32) & rng.getrandbits(32)
        shifted = constant << rng.choice([8, 12, 14, 16, 24]) | sparse & 0xFFF
        kinds = [any_word(rng), any_word(rng), noise, sparse, rng.randrange(256), self._pointer()]
        return rng.choice([*kinds, constant, constant, constant | sparse & 0xFFFF, shifted])

    def _words(self) -> bytes:
        rng = self._rng
        return packed(self._value(rng.choice(self.chosen)) for _ in range(16))

    def _dma_program(self) -> bytes:
        rng = self._rng
        source, control, destination = (bytes([0xBC, target]) for target in range(3))
        both_ways = rng.getrandbits(8) * 0x4001 & ~0x2_0008
        code = source + packed([self._pointer()]) + destination + packed([self._pointer()])
        code += control + packed([word_near(rng, both_ways) if rng.random() < 0.3 else both_ways])
        while len(code) < 64:
            copy = [0x20, rng.randrange(256), 0x04, 0x08, 0x38, 2]
            operand = rng.choice([rng.randrange(4) << 3, rng.randrange(8), rng.randrange(256)])
            other = [rng.choice([rng.randrange(0x40), rng.randrange(0x60)]), operand]
            code += bytes(rng.choice([copy, [0x04], [0x08], [0x0C], [0x12], [0x13], other, other]))
        return code

    # What a device does only after several right values in a row, chance alone would never reach.

    def _start_dma(self, script: Script, device: Device) -> None:
        rng = self._rng
        channel = rng.randrange(8)
        go, kill = (0xA0 | rng.choice([0, 0, 2]) | channel << 8) << 16, 0x1_0001 | channel << 8
        script.store(device.base + 0xD08, rng.choice([go, go, kill]), self._pointer())
        script.store(device.base + 0xD04, 0)

    def _start_devcfg(self, script: Script, device: Device) -> None:
        rng = self._rng
        words = rng.choice([16, 500, any_word(rng)])
        script.store(device.base + 0x80, rng.choice([0, 0x10]))
        script.store(device.base + 0x18, self._pointer(), self._pointer(), words)
        script.store(device.base + 0x24, rng.choice([words, 0]))

    def _command_flash(self, script: Script, device: Device) -> None:
        rng = self._rng
        commands = [0x06, 0x01, 0x02, 0x03, 0x05, 0x0B, 0x20, 0x32, 0x6B, 0x9F, 0xD8, 0xEB]
        for command in [0x06, *(rng.choice([*commands, rng.randrange(256)]) for _ in few(rng))]:
            if script.BOARD == "musca-a":
                script.store(device.base + _SECURE_ALIAS + 0x94, any_word(rng))
                fields = rng.getrandbits(24) if command != 0x06 else 0
                script.store(device.base + _SECURE_ALIAS + 0x90, command << 24 | fields | 1)
                continue
            script.store(device.base + 0xA0, 0)
            script.store(device.base, 0x8000_40C1)  # selects the chip
            script.store(device.base + 0x14, 1)
            script.store(
                device.base + (0x80 if command == 0x06 else 0x1C), any_word(rng) << 8 | command
            )
            for _ in range(rng.randrange(3) if command != 0x06 else 0):
                script.store(device.base + 0x1C, any_word(rng))
            script.wait(200)
            script.store(device.base, 0x8000_44C1)
        flash = 0x1020_0000 if script.BOARD == "musca-a" else 0xFC00_0000
        script.access("ldr", flash + any_word(rng) % 0x100_0000, 0)

    def _ask_the_scp(self, script: Script, device: Device) -> None:
        rng = self._rng
        if script.BOARD != "juno":
            return
        words = [rng.choice([rng.randrange(7), any_word(rng)]) for _ in range(rng.randrange(4))]
        header = rng.choice([0x10, 0x11, 0x11, 0x12, any_word(rng)]) << 10 | rng.randrange(7)
        length = 4 + 4 * len(words) if rng.random() < 0.9 else any_word(rng)
        script.store(_SCMI_MAILBOX + 0x10, rng.randrange(2), length, header, *words)
        script.store(_SCMI_MAILBOX + 4, 0)
        script.store(device.base + 0x308, 1)
        script.wait(rng.choice([1, 200]))

    _OPENINGS = {
        "mhu": _ask_the_scp,
        "dma": _start_dma,
        "dma_ns": _start_dma,
        "devcfg": _start_devcfg,
        "qspi_controller": _command_flash,
    }
