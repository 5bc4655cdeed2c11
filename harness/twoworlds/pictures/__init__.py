"""Pictures of a machine. Each is a Matplotlib figure, which a notebook shows as it is."""

from twoworlds.pictures._bus import bus
from twoworlds.pictures._caches import caches
from twoworlds.pictures._frame import stack_frame
from twoworlds.pictures._profile import profile
from twoworlds.pictures._registers import banked_registers
from twoworlds.pictures._security import security_map
from twoworlds.pictures._timeline import timeline

__all__ = [
    "banked_registers",
    "bus",
    "caches",
    "profile",
    "security_map",
    "stack_frame",
    "timeline",
]
