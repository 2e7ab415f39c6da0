"""The one error that is meant for users."""


class UserError(Exception):
    """A failure that the user can mend. Its message is one line that names the cause."""
