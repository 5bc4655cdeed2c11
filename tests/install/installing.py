"""A clean Python environment, of a user who is not root."""

import os
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]
NOBODY = 65534
_OURS = ("PYTHON", "XDG_", "TWOWORLDS_", "VIRTUAL_ENV")


def run(*command, status=0, env=None, **options):
    """Returns all that it printed."""
    clean = {name: value for name, value in os.environ.items() if not name.startswith(_OURS)}
    result = subprocess.run(
        command,
        env=clean | {name: str(value) for name, value in (env or {}).items()},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        **options,
    )
    assert result.returncode == status, result.stdout[-6000:]
    return result.stdout


class Installation:
    # Root's own Python may be out of another user's reach.
    PYTHON = "/usr/bin/python3" if os.geteuid() == 0 else sys.executable

    def __init__(self, home, *pip_arguments, **env):
        self.home, self.prefix = home, home / "the environment"
        self._user, self._env = {}, {"TWOWORLDS_CACHE": home / "the cache"}
        home.mkdir(exist_ok=True)
        if os.geteuid() == 0:
            run("chown", "--recursive", f"{NOBODY}:{NOBODY}", home)
            self._user = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
            self._env |= {"HOME": home, "PATH": "/usr/local/bin:/usr/bin:/bin"}
        self.run(self.PYTHON, "-m", "venv", self.prefix)
        self.run("python", "-m", "pip", "install", *pip_arguments, **env)

    def run(self, program, *arguments, status=0, **env):
        command = [self.prefix / "bin" / program, *arguments]
        return run(*command, status=status, env=self._env | env, cwd=self.home, **self._user)
