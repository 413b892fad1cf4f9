"""The `glassbot` command."""

import signal
import sys

from . import _native


def main() -> None:
    # Python's own handler would only note a Ctrl-C, and act on it once the command was over.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_native.main(["glassbot", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
