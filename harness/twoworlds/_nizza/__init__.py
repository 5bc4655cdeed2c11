"""Systems for the Zynq-7000 under Nizza."""

from twoworlds._nizza.firmware import build
from twoworlds._nizza.layout import Design
from twoworlds._nizza.system_file import SystemFile

__all__ = ["Design", "SystemFile", "build"]
