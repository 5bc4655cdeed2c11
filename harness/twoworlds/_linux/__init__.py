"""Linux, U-Boot and BusyBox from Debian's packages, built when first needed and then cached."""

from twoworlds._linux.images import LinuxImages
from twoworlds._linux.zynq import native_linux

__all__ = ["LinuxImages", "native_linux"]
