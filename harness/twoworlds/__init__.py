"""A cycle-approximate virtual platform on which real TrustZone hypervisors run."""

from twoworlds._board import Board, load_board
from twoworlds._errors import InputError
from twoworlds._events import Event
from twoworlds._firmware import Firmware, build
from twoworlds._machine import Machine, Statistics
from twoworlds._system import System, load_system
