"""The registers as GDB is told of them. All cores share one description."""

from dataclasses import dataclass

from twoworlds._architecture import AARCH64, M_PROFILE, Architecture, Chip
from twoworlds._core import Platform
from twoworlds._errors import InputError
from twoworlds._registers import read_registers

_OURS = "twoworlds"  # the feature with all that GDB knows nothing of
_TYPES = {"sp": "data_ptr", "pc": "code_ptr"}
_FLOAT_TYPES = {64: "ieee_double", 128: "lanes"}
_LANES = {"d": (64, "ieee_double"), "s": (32, "ieee_single"), "h": (16, ""), "b": (8, "")}
_CURRENT_STACKS = ("msp", "psp")  # GDB wants these too, for the present world
_STACKS = ("msp_s", "psp_s", "msp_ns", "psp_ns")


@dataclass(frozen=True)
class _Register:
    name: str
    feature: str
    bits: int = 32
    words: range = range(0)  # of the FPU's, if it is made of those
    alias: str = ""  # the core's name for it, if that is not GDB's

    def xml(self) -> str:
        kind = _FLOAT_TYPES[self.bits] if self.words else _TYPES.get(self.name, f"uint{self.bits}")
        group = ' group="system" save-restore="no"' if self.feature == _OURS else ""
        return f'<reg name="{self.name}" bitsize="{self.bits}" type="{kind}"{group}/>'

    def own_name(self, values: dict[str, int]) -> str:
        if self.name in _CURRENT_STACKS:
            return self.name + ("_s" if values["secure"] else "_ns")
        return self.alias or self.name


def _lanes_type() -> str:
    """As on hardware, $v0.s.f is a vector register as four floats, and $v0.b.u as its bytes."""

    def union(name: str, fields: dict[str, str]) -> str:
        listed = "".join(f'<field name="{field}" type="{kind}"/>' for field, kind in fields.items())
        return f'<union id="{name}">{listed}</union>'

    types = ""
    for letter, (bits, real) in _LANES.items():
        views = ({"f": real} if real else {}) | {"u": f"uint{bits}", "s": f"int{bits}"}
        for view, kind in views.items():
            types += f'<vector id="{letter}{view}" type="{kind}" count="{128 // bits}"/>'
        types += union(f"{letter}_lanes", {view: letter + view for view in views})
    return types + union("lanes", {letter: f"{letter}_lanes" for letter in _LANES})


def _floats(letter: str, feature: str, bits: int, words: int) -> list[_Register]:
    each = bits // 32
    return [
        _Register(f"{letter}{n}", feature, bits, range(each * n, each * (n + 1)))
        for n in range(words // each)
    ]


def _standard(architecture: Architecture, float_words: int) -> list[_Register]:
    """The registers of GDB's own features."""
    general = architecture.general
    if architecture is AARCH64:
        core, fpu = "org.gnu.gdb.aarch64.core", "org.gnu.gdb.aarch64.fpu"
        return [
            *(_Register(name, core, 64) for name in general),
            _Register("cpsr", core, alias="pstate"),
            *_floats("v", fpu, 128, float_words),
            *(_Register(name, fpu) for name in ("fpsr", "fpcr")),
        ]
    features = (
        {"m-profile": (*general, "xpsr"), "m-system": _CURRENT_STACKS, "secext": _STACKS}
        if architecture is M_PROFILE
        else {"core": (*general, "cpsr")}
    )
    known = [_Register(n, f"org.gnu.gdb.arm.{f}") for f, names in features.items() for n in names]
    vfp = "org.gnu.gdb.arm.vfp"
    return (
        known + _floats("d", vfp, 64, float_words) + [_Register("fpscr", vfp)] * bool(float_words)
    )


class Description:
    def __init__(self, platform: Platform, chip: Chip) -> None:
        self._platform = platform
        architecture = chip.architecture
        self._name = "aarch64" if architecture is AARCH64 else "arm"
        names = {n: None for u in chip.core_names for n in read_registers(platform, chip, u, None)}
        known = _standard(architecture, max(len(platform.float_words(n)) for n in chip.cores))
        taken = {register.alias or register.name for register in known}
        others = [_Register(name, _OURS, architecture.bits) for name in names if name not in taken]
        self._registers = known + others

    def xml(self) -> bytes:
        features: dict[str, str] = {}
        for register in self._registers:
            types = _lanes_type() if register.name == "v0" else ""
            features[register.feature] = features.get(register.feature, "") + types + register.xml()
        body = "".join(f'<feature name="{n}">{listed}</feature>' for n, listed in features.items())
        head = f"<architecture>{self._name}</architecture><osabi>none</osabi>"
        return f"<target>{head}{body}</target>".encode()

    def read(self, core: int) -> list[bytes]:
        """Each in hexadecimal, or crossed out if this core lacks it."""
        values, words = self._platform.core_registers(core), self._platform.float_words(core)
        texts = []
        for register in self._registers:
            value, size = values.get(register.own_name(values)), register.bits // 8
            if register.words and register.words.stop <= len(words):
                value = sum(words[word] << 32 * n for n, word in enumerate(register.words))
            texts.append("xx" * size if value is None else value.to_bytes(size, "little").hex())
        return [text.encode() for text in texts]

    def write(self, core: int, number: int, content: bytes) -> None:
        if number >= len(self._registers) or 8 * len(content) != self._registers[number].bits:
            raise InputError("no such register")
        register, value = self._registers[number], int.from_bytes(content, "little")
        # GDB restores every register after it has called a function. A new PC may have new code.
        if content.hex().encode() == self.read(core)[number] and register.name != "pc":
            return
        parts = {f"s{word}": (value >> 32 * n) % (1 << 32) for n, word in enumerate(register.words)}
        parts = parts or {register.own_name(self._platform.core_registers(core)): value}
        if not all(self._platform.set_register(core, *part) for part in parts.items()):
            raise InputError(f"{register.name} cannot be written now")
