from matplotlib.figure import Figure

from twoworlds._diagram import bus_diagram
from twoworlds._machine import Machine
from twoworlds._system import System


def bus(machine: Machine, system: System | None = None) -> Figure:
    """The bus matrix. A gauge is the share of the cores' waking cycles lost at that port so far.

    With the `system` that the machine runs, it also shows what lies in each memory.
    """
    statistics = machine.statistics()
    awake = statistics.cycles.query("state != 'asleep'")["cycles"].sum()
    lost = statistics.stalls.groupby("port")["cycles"].sum()
    parameters = machine.board._file.parameters()
    ports = {part["port"] for table in ("memories", "buses") for part in parameters[table].values()}
    load = {port: lost.get(port, 0) / max(awake, 1) for port in ports}
    title = f"Share of the cores' waking cycles lost at each port, in {machine.time * 1e3:.4g} ms"
    return bus_diagram(system or machine.board, load, title=title)
