"""What the labs need: firmware from the text of a notebook's cell, and checks of answers."""

from twoworlds.labs._cells import BuildError, bare_metal, system
from twoworlds.labs._checks import check_goal, check_prediction, number

__all__ = ["BuildError", "bare_metal", "check_goal", "check_prediction", "number", "system"]
