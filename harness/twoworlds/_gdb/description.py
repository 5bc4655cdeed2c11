"""The registers as GDB is told of them. Both cores share one description."""

from dataclasses import dataclass

from twoworlds._core import Platform
from twoworlds._errors import InputError
from twoworlds._registers import CORES, GENERAL, read_registers

_STANDARD = "org.gnu.gdb.arm."
_TYPES = {"sp": "data_ptr", "pc": "code_ptr"}
_CURRENT_STACKS = ("msp", "psp")  # GDB wants these too, for the present world
_STACKS = ("msp_s", "psp_s", "msp_ns", "psp_ns")


@dataclass(frozen=True)
class _Register:
    name: str
    feature: str
    double: int | None = None  # its number, if it is two of the FPU's words

    @property
    def size(self) -> int:
        return 4 if self.double is None else 8

    def xml(self) -> str:
        kind = _TYPES.get(self.name, "uint32") if self.double is None else "ieee_double"
        group = "" if self.feature.startswith(_STANDARD) else ' group="system" save-restore="no"'
        return f'<reg name="{self.name}" bitsize="{8 * self.size}" type="{kind}"{group}/>'


class Description:
    def __init__(self, platform: Platform) -> None:
        self._platform = platform
        names = {name: None for unit in CORES for name in read_registers(platform, unit, None)}
        doubles = max(len(platform.float_words(core)) for core in CORES.values()) // 2
        features = (
            {"m-profile": (*GENERAL, "xpsr"), "m-system": _CURRENT_STACKS, "secext": _STACKS}
            if "xpsr" in names
            else {"core": (*GENERAL, "cpsr")}
        )
        known = [_Register(n, _STANDARD + f) for f, listed in features.items() for n in listed]
        if doubles:
            known += [_Register(f"d{n}", _STANDARD + "vfp", n) for n in range(doubles)]
            known.append(_Register("fpscr", _STANDARD + "vfp"))
        taken = {register.name for register in known}
        self._registers = known + [_Register(n, "twoworlds") for n in names if n not in taken]

    def xml(self) -> bytes:
        features: dict[str, str] = {}
        for register in self._registers:
            features[register.feature] = features.get(register.feature, "") + register.xml()
        body = "".join(f'<feature name="{n}">{listed}</feature>' for n, listed in features.items())
        return (
            f"<target><architecture>arm</architecture><osabi>none</osabi>{body}</target>".encode()
        )

    def read(self, core: int) -> list[bytes]:
        """Each in hexadecimal, or crossed out if this core lacks it."""
        values, words = self._platform.core_registers(core), self._platform.float_words(core)
        for n in range(len(words) // 2):
            values[f"d{n}"] = words[2 * n] | words[2 * n + 1] << 32
        texts = []
        for register in self._registers:
            value = values.get(_own_name(register.name, values))
            size = register.size
            texts.append("xx" * size if value is None else value.to_bytes(size, "little").hex())
        return [text.encode() for text in texts]

    def write(self, core: int, number: int, content: bytes) -> None:
        if number >= len(self._registers) or len(content) != self._registers[number].size:
            raise InputError("no such register")
        register, value = self._registers[number], int.from_bytes(content, "little")
        # GDB restores every register after it has called a function. A new PC may have new code.
        if content.hex().encode() == self.read(core)[number] and register.name != "pc":
            return
        if register.double is None:
            words = {_own_name(register.name, self._platform.core_registers(core)): value}
        else:
            low = 2 * register.double
            words = {f"s{low}": value % (1 << 32), f"s{low + 1}": value >> 32}
        if not all(self._platform.set_register(core, *word) for word in words.items()):
            raise InputError(f"{register.name} cannot be written now")


def _own_name(name: str, values: dict[str, int]) -> str:
    return name + ("_s" if values["secure"] else "_ns") if name in _CURRENT_STACKS else name
