"""A user at a machine's console."""

import re

from twoworlds import Machine

U_BOOT_PROMPT, SHELL_PROMPT = "Zynq> ", "linux# "
_ESCAPES = re.compile(r"\r|\x1b\[[0-9;]*[A-Za-z]")


class Console:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine

    def wait_for(self, text: str, time: str = "10s") -> str:
        """Returns what is printed until then."""
        seen = len(self.machine.console)
        stop = self.machine.run(time, until=text)
        assert stop == "output", f"{stop} before {text!r}:\n{self.machine.console[-3000:]}"
        return _ESCAPES.sub("", self.machine.console[seen:])

    def ask(self, command: str, prompt: str = SHELL_PROMPT) -> str:
        """Types a line, and returns what comes between its echo and the next prompt."""
        self.machine.send(command + "\r")
        return self.wait_for(prompt).partition("\n")[2].rpartition(prompt)[0].strip()

    def stop_autoboot(self) -> str:
        printed = self.wait_for("Hit any key to stop autoboot")
        self.machine.send(" ")
        return printed + self.wait_for(U_BOOT_PROMPT)

    def wait_for_shell(self) -> str:
        printed = self.wait_for(SHELL_PROMPT, "20s")
        self.machine.send("stty cols 1000\r")  # so that an echo is one line
        self.wait_for(SHELL_PROMPT)
        return printed
