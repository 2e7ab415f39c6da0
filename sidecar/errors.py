"""The errors that are meant for users."""


class UserError(Exception):
    """A failure that the user can mend. Its message is one line that names the cause."""


class Unavailable(UserError):
    """Nothing is wrong with the request: it may succeed later."""


class Conflict(UserError):
    """What is stored is not as the request took it to be."""
