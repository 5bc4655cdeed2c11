"""What the cores did and when: streamed to a file for Perfetto, or kept for a picture."""

from twoworlds._trace.perfetto import Trace
from twoworlds._trace.recording import Recording
from twoworlds._trace.tracer import Tracer

__all__ = ["Recording", "Trace", "Tracer"]
