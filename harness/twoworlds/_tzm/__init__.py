"""Systems for the Musca-A, with or without the TrustZone-M hypervisor."""

from twoworlds._tzm.firmware import build
from twoworlds._tzm.layout import Design
from twoworlds._tzm.system_file import SystemFile

__all__ = ["Design", "SystemFile", "build"]
