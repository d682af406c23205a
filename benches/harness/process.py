"""Running other programs, and measuring a whole process. Linux only."""

import ctypes
import os
import signal
import subprocess
from collections.abc import Sequence

from harness.contest import Cost
from harness.errors import require

_PR_SET_CHILD_SUBREAPER = 36

# Forks the command, prints its pid and exits. The command starts when standard input closes.
_LAUNCHER = 'exec 3<&0; { read -r _ <&3; exec "$@" 3<&-; } >/dev/null & echo $!'


def output_of(command: Sequence[str]) -> str:
    """Run a command that must succeed, and give its standard output."""
    ran = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    require(ran.returncode == 0, f"exit status {ran.returncode}\n{ran.stderr[:2000]}".rstrip())
    return ran.stdout


def cost_of(command: Sequence[str]) -> Cost:
    """Run a command that must succeed, and measure it from start to exit.

    A child's `ru_maxrss` starts at its parent's size, even across `exec`, and this process can be
    hundreds of times the size of the one measured. So a small shell forks the command and exits,
    and we adopt the orphan.
    """
    one, zero = ctypes.c_ulong(1), ctypes.c_ulong(0)
    refused = ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, one, zero, zero, zero)
    require(not refused, "this system does not let a process adopt its descendants")
    with subprocess.Popen(
        ["sh", "-c", _LAUNCHER, "sh", *command], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as shell:
        assert shell.stdout is not None
        pid = int(shell.stdout.readline())
        shell.wait()
    try:
        _, status, usage = os.wait4(pid, 0)
    except KeyboardInterrupt:
        # A shell's background job ignores Ctrl-C.
        os.kill(pid, signal.SIGKILL)
        raise
    code = os.waitstatus_to_exitcode(status)
    require(code == 0, f"{command[0]} ended with exit status {code}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
