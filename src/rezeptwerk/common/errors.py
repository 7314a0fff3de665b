"""Errors meant for users. The command line prints them as one line, without a traceback."""


class RezeptwerkError(Exception):
    """The work failed."""

    exit_code = 1


class InputError(RezeptwerkError):
    """An argument, a setting or a file is wrong, and the user can fix it."""

    exit_code = 2


class GateError(RezeptwerkError):
    """The checks block a version."""

    exit_code = 3
