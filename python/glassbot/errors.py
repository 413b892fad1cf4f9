"""What can go wrong. The messages are the command line's, with keywords in place of its flags."""


class Error(Exception):
    """Any error of glassbot's."""


class BadInput(Error, ValueError):
    """A file or an argument is at fault. The command line exits with 2 for these."""


class Failed(Error, RuntimeError):
    """The input was good, but the work could not be done. The command line exits with 1 for these."""


class Cancelled(Failed):
    """A `progress=` callback returned False. A run or a study that has a folder can be resumed."""
