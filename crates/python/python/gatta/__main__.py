"""The `gatta` command."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

from . import _native

# The studio and `test --with` start the command again. They must get this package, and import
# nothing from the working folder, which may hold a class's submissions.
_LAUNCH = "import sys; sys.path.append(sys.argv.pop(1)); from gatta.__main__ import main; main()"


def main() -> NoReturn:
    """Run the command, and exit with its status."""
    # Python's handler only sets a flag, which nothing would read. An ignored signal stays ignored.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    _open_standard_streams()
    name = sys.argv[0]
    if Path(name).name in ("__main__.py", "-c"):
        name = "gatta"
    packages = str(Path(__file__).absolute().parent.parent)
    launcher = [sys.executable, "-I", "-S", "-c", _LAUNCH, packages]
    sys.exit(_native.run_command([name, *sys.argv[1:]], launcher))


def _open_standard_streams() -> None:
    """If one is closed, the next file to be opened would take its place and get its output."""
    for descriptor in range(3):
        try:
            os.fstat(descriptor)
        except OSError:
            os.set_inheritable(os.open(os.devnull, os.O_RDWR), True)


if __name__ == "__main__":
    main()
