"""Errors whose message is meant for the user: the CLI and the app show them without a traceback."""


class SlrError(Exception):
    """Something the user can put right."""


class MediaError(SlrError):
    """A photo, clip or camera that cannot be read."""


class CheckpointError(SlrError):
    """A model that cannot be found or loaded."""


class DataError(SlrError):
    """A data set or recipe that cannot be used."""
