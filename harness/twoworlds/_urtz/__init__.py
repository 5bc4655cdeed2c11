"""Systems for the Zynq-7000, with or without uRTZVisor."""

from twoworlds._urtz.firmware import build
from twoworlds._urtz.layout import Design
from twoworlds._urtz.system_file import SystemFile

__all__ = ["Design", "SystemFile", "build"]
