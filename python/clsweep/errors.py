"""The package's exceptions. An array of the wrong type raises the built-in TypeError."""


class Error(Exception):
    """The library, the program or the driver has failed."""


class InputError(Error, ValueError):
    """A shape, an option or a problem is wrong."""


class UnsupportedError(Error):
    """No kernel can serve the call, or the driver has refused them all."""
