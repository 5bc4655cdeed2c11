"""uRTZVisor's policy code, built for the host with sanitizers. The tests are in policy/."""

import subprocess
from pathlib import Path

POLICY = Path(__file__).parent / "policy"
KERNEL = Path(__file__).parents[2] / "hypervisor" / "urtzvisor"


def test_the_policy_on_the_host(tmp_path):
    units = []
    for name, folder in (("kernel", KERNEL / "core"), ("tests", POLICY)):
        units.append(tmp_path / f"{name}.cpp")
        units[-1].write_text("".join(f'#include "{p}"\n' for p in sorted(folder.glob("*.cpp"))))
    flags = ["-std=c++17", "-Wall", "-Wextra", "-Werror", f"-I{POLICY}", f"-I{KERNEL}"]
    sanitizers = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
    commands = (
        ["g++", *flags, *sanitizers, "-O1", "-c", units[0], "-o", "kernel.o"],
        ["g++", *flags, "-c", units[1], "-o", "tests.o"],
        ["g++", *sanitizers, "kernel.o", "tests.o", "-lgtest", "-lgtest_main", "-o", "policy"],
        ["./policy", "--gtest_brief=1"],
    )
    for command in commands:
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert result.returncode == 0, (result.stdout + result.stderr)[:8000]
