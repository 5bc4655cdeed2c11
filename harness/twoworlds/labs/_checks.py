"""A check only prints, so that a notebook runs to its end whatever the answers are."""

from twoworlds._machine import Machine


def number(machine: Machine, variable: str, image: str | None = None) -> int:
    """The value that an unsigned variable of the firmware holds now."""
    return int.from_bytes(machine.variable(variable, image), "little")


def check_prediction(question: str, answer: object, observed: object, hint: str) -> None:
    """Compares an answer with what the firmware did, and never gives that away."""
    if answer is None:
        print(f"? {question}: not answered yet. Replace None, and run both cells again.")
    elif _plain(answer) == _plain(observed):
        print(f"✓ {question}: right.")
    else:
        print(f"✗ {question}: no. {hint}")


def check_goal(*conditions: tuple[object, str]) -> None:
    """Each condition comes with a hint. That of the first one that is false is shown."""
    hints = [hint for holds, hint in conditions if not holds]
    print(f"✗ Goal: not yet. {hints[0]}" if hints else "✓ Goal: reached.")


def _plain(value: object) -> str:
    text = str(value).strip().casefold()
    return {"yes": "true", "no": "false"}.get(text, text)
