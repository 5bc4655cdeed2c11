"""The [tee] and [boot] tables."""

import re

import pytest
from tee_rig import HERE, KEYS, PROBE

import twoworlds
from twoworlds import InputError, load_system

MINE = "tee.applications.mine"
APPLICATION = {"uuid": str(PROBE), "sources": [str(HERE / "probe.c")]}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"tee": None}, "this program needs a [tee] table"),
        ({"tee": None, "boot": {}}, "so it needs a [tee] table"),
        ({"hypervisor": {"kind": "tkvm", "caches": False}}, "shares cached memory"),
        ({"hypervisor": {"kind": "tkvm", "switching": "smc"}}, "a TEE needs 'timer'"),
        ({"tee.time_limit": "1ms"}, "from 50ms"),
        ({"tee.references.image": "absent"}, "there is no file absent"),
        (
            {"partitions.normal": {"linux": {"vms": {"vm": {}}}}, "tee.references.vm": "absent"},
            "a VM has this name",
        ),
        ({"tee.applications.keys": APPLICATION}, "a stock application has this name"),
        ({MINE: APPLICATION | {"uuid": str(KEYS).upper()}}, "keys has this UUID already"),
        ({MINE: APPLICATION | {"uuid": "1234"}}, f"{MINE}.uuid"),
        ({MINE: APPLICATION | {"sources": ["absent.c"]}}, f"{MINE}.sources"),
        ({"boot.key": "absent.pem"}, "there is no file absent.pem"),
        ({"boot": {"root": "tee", "key": "root.pem"}}, "nothing is signed"),
        ({"boot.tamper": "kernel"}, "checks are bl2, bl31, rtos, normal"),
        ({"boot": {"root": "tee", "tamper": "bl2"}}, "checks are normal"),
    ],
)
def test_a_bad_table_is_refused(settings, message):
    with pytest.raises(InputError, match=rf"tee-signer\.toml.*{re.escape(message)}"):
        load_system("tee-signer", settings)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("not C", "does not compile"),
        ("", "undefined reference to `TA_CreateEntryPoint'"),
        (f'#include "{HERE}/probe.c"\n__attribute__((retain)) char big[48 << 10];', "48 KiB"),
    ],
)
def test_a_bad_application_is_named(tmp_path, source, message):
    (tmp_path / "mine.c").write_text(source)
    application = APPLICATION | {"sources": [str(tmp_path / "mine.c")]}
    with pytest.raises(InputError, match=rf"(?s){MINE}.*{message}"):
        twoworlds.build(load_system("tee-signer", {MINE: application}))


def test_a_debugger_knows_an_applications_symbols():
    machine = twoworlds.Machine.from_system("tee-signer")
    assert machine.run_to("TA_InvokeCommandEntryPoint", "tee-keys", time="1s") == "breakpoint"
    assert "TA_InvokeCommandEntryPoint" in str(machine.where(0))
