import json
import os
import subprocess
import sys

import pytest

from twoworlds import InputError, labs

SECURE = 'void secure_main(void) { show("secure", 42); start_non_secure(); }'
NON_SECURE = 'void non_secure_main(void) { print("non-secure\\n"); }'


@pytest.mark.parametrize("board", ["musca-a", "zynq7000"])
def test_both_worlds_print_and_end(board):
    machine = labs.bare_metal(board, SECURE, NON_SECURE)
    assert machine.run("1ms") == "exit"
    assert (machine.console, machine.exit_status) == ("secure 0x0000002a\nnon-secure\n", 0)


@pytest.mark.parametrize(
    ("non_secure", "assembly", "message"),
    [
        ("\nvoid non_secure_main(void) {\n  oops = 1;\n}", "", r"(?m)^non_secure.c:3:3: .*'oops'"),
        (NON_SECURE, "\nmove r0, r1", r"(?m)^assembly.S:2: Error: bad instruction"),
        ("", "", "undefined reference to `non_secure_main'"),
    ],
)
def test_a_build_error_names_the_line_in_the_text(non_secure, assembly, message):
    with pytest.raises(labs.BuildError, match=message):
        labs.bare_metal("zynq7000", SECURE, non_secure, assembly=assembly)


def test_an_unknown_board_is_named():
    with pytest.raises(InputError, match="did you mean 'musca-a'"):
        labs.bare_metal("musca", SECURE, NON_SECURE)


def test_a_prediction_can_be_spelt_freely_and_a_wrong_one_is_not_told_the_answer(capsys):
    for answer, observed in [("Yes", True), (" sau", "SAU"), ("7", 7), (0, 4711), (None, 1)]:
        labs.check_prediction("Q", answer, observed, "Think.")
    lines = capsys.readouterr().out.splitlines()
    assert [line[0] for line in lines] == list("✓✓✓✗?")
    assert lines[3] == "✗ Q: no. Think."


def test_notebook_copies_what_is_missing_and_serves_on_loopback(tmp_path):
    (tmp_path / "jupyterlab.py").write_text("import json, sys; print(json.dumps(sys.argv[1:]))")
    path = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
    mine = tmp_path / "course" / "labs" / "1-first-smc.ipynb"
    mine.parent.mkdir(parents=True)
    mine.write_text("my answers")

    command = [sys.executable, "-m", "twoworlds", "notebook", "course", "--no-browser"]
    printed = subprocess.check_output(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": path})
    options = set(json.loads(printed))
    assert {"--ip=127.0.0.1", "--no-browser", f"--ServerApp.root_dir={tmp_path}/course"} <= options
    assert "--allow-root" not in options
    assert mine.read_text() == "my answers"
    assert len(list(mine.parent.glob("*.ipynb"))) == 8
    assert (tmp_path / "course" / "trustzone-m.ipynb").exists()
