"""Each lab in a real kernel: as shipped, with the right answers, and with wrong ones."""

import re
from pathlib import Path

import nbclient
import nbformat
import pytest
from lab_answers import ANSWERS, HINTS

FOLDER = Path(__file__).parents[2] / "notebooks" / "labs"
LABS = {int(path.name[0]): path for path in sorted(FOLDER.glob("*.ipynb"))}
RIGHT, WRONG = 0, 1


def labs(quick=()):
    return [pytest.param(n, marks=[] if n in quick else [pytest.mark.full]) for n in LABS]


def fill_in(notebook, variable, answer):
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    (cell,) = [cell for cell in code if re.search(rf"^{variable} = ", cell.source, re.M)]
    if isinstance(answer, tuple):
        assert answer[0] in cell.source
        cell.source = cell.source.replace(*answer)
    else:
        cell.source += f"\n{variable} = {answer!r}"


def work_through(lab, student=None):
    notebook = nbformat.read(LABS[lab], as_version=4)
    if student is not None:
        for variable, answers in ANSWERS[lab].items():
            fill_in(notebook, variable, answers[student])
    nbclient.NotebookClient(notebook, timeout=600).execute()
    return notebook


def verdicts(notebook):
    """The lines of the predictions' checks, and that of the goal's."""
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output for output in outputs if output.get("name") == "stderr"] == []
    lines = re.findall(r"^[?✓✗] .*", "".join(output.get("text", "") for output in outputs), re.M)
    (goal,) = [line for line in lines if line[2:].startswith("Goal:")]
    return [line for line in lines if line != goal], goal


def test_every_lab_has_answers():
    assert list(LABS) == list(ANSWERS)


@pytest.mark.parametrize("lab", labs(quick=LABS))
def test_as_shipped_it_runs_to_its_end_and_says_what_is_left(lab):
    predictions, goal = verdicts(work_through(lab))
    assert {line[0] for line in predictions} == {"?"}
    assert goal.startswith("✗ Goal: not yet.")


@pytest.mark.parametrize("lab", labs(quick=[1]))
def test_the_right_answers_pass(lab):
    predictions, goal = verdicts(work_through(lab, RIGHT))
    assert {line[0] for line in predictions} == {"✓"}, predictions
    assert goal == "✓ Goal: reached."


@pytest.mark.parametrize("lab", labs(quick=[1]))
def test_wrong_answers_get_a_hint(lab):
    predictions, goal = verdicts(work_through(lab, WRONG))
    assert {line[0] for line in predictions} == {"✗"}, predictions
    assert HINTS[lab] in goal
