"""The one error type that users are meant to see."""


class FollowlensError(Exception):
    """A failure that the user can act on. The message names the cause and the remedy."""
