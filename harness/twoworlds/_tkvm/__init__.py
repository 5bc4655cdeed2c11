"""Systems for the Juno: an RTOS in the Secure world beside the Normal world, and T-KVM."""

from twoworlds._tkvm.firmware import build
from twoworlds._tkvm.layout import Design
from twoworlds._tkvm.system_file import SystemFile

__all__ = ["Design", "SystemFile", "build"]
