"""The `belfrog` command."""

import signal
import sys

from . import _native


def main() -> int:
    """Do what the process's arguments say, and give the exit status."""
    # Python's handler would not run until the command has ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(["belfrog", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
