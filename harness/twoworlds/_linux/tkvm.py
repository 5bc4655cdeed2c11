"""What runs on the Juno's Linux: programs with the TEE Client API, bare-metal guests, a policy."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from twoworlds._firmware import STRICT, includes, sources_in
from twoworlds._linux.initramfs import program
from twoworlds._linux.juno import SOURCES, VM_MEMORY
from twoworlds._linux.tools import ARM64, BuildError, cached, run
from twoworlds._toolchain import store

_TKVM = SOURCES.parent
_RUNTIME = SOURCES / "bare_metal" / "runtime"
_FLAGS = (
    "-mcpu=cortex-a53",
    *includes(SOURCES / "include", _TKVM / "include", _TKVM / "client"),
    *includes(_TKVM / "applications/include"),
    str(_TKVM / "client/tee_client.c"),
)


def linux_program(source: Path, *flags: str) -> Path:
    """Warnings are errors in our sources, but not in the user's."""
    strict = STRICT if source.is_relative_to(SOURCES) else ()
    return program(ARM64, source, *_FLAGS, str(SOURCES / "transport.c"), *strict, *flags)


def launcher(attests: bool) -> Path:
    main = SOURCES / "launcher/launch.c"
    others = (str(source) for source in sources_in(main.parent) if source != main)
    return linux_program(main, f"-DATTESTS={attests:d}", *others)


def bare_metal(source: Path) -> Path:
    """A VM's image, of one C file."""
    flags = ("-O2", "-ffreestanding", "-fno-pie", "-mno-outline-atomics", f"-I{_RUNTIME}", *_FLAGS)
    sources = (*sources_in(_RUNTIME), source)
    link = ("-nostdlib", "-static", f"-Wl,-n,--build-id=none,-Ttext={VM_MEMORY:#x}")
    strict = STRICT if source.is_relative_to(SOURCES) else ()

    def build(folder: Path) -> None:
        run(ARM64.gcc, *flags, *strict, *link, *sources, "-o", "guest.elf", cwd=folder)
        run(f"{ARM64.triplet}-objcopy", "--output-target=binary", "guest.elf", "image", cwd=folder)

    inputs = [ARM64.compiler_version(), run(ARM64.gcc, *flags, "-E", "-P", *sources), flags, link]
    return cached("bare-metal", inputs, build) / "image"


def level(vm: int) -> str:
    """Each VM has a category of its own."""
    return f"s0:c{vm + 1}"


def selinux_files(vms: Sequence[str]) -> dict[str, Path]:
    """The policy, and the first program, which loads it and labels the files."""
    if not shutil.which("secilc"):
        raise BuildError("SELinux's policy needs secilc; on Debian: apt-get install secilc")
    source = SOURCES / "selinux/policy.cil"
    folder = cached("policy", [source], lambda to: run("secilc", "-o", "policy", source, cwd=to))
    labels = {"/dev/kvm": "kvm_t:s0"}
    for number, name in enumerate(vms):
        labels["/bin/launch"] = "launcher_t:s0"
        labels[f"/vms/{name}"] = f"image_t:{level(number)}"
        labels[f"/dev/tee-{name}"] = f"window_t:{level(number)}"
    text = "".join(f"{path} system_u:object_r:{label}\n" for path, label in labels.items())
    return {
        "bin/enforce": linux_program(SOURCES / "selinux/enforce.c"),
        "etc/policy": folder / "policy",
        "etc/labels": store("labels", text.encode()),
    }
