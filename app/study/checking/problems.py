"""Problems with a study's settings."""

from ....stimuli.errors import Problem

SETTINGS_FILE = "study.yaml"


def setting_problem(message: str, *key: str | int) -> Problem:
    """A problem at a key of study.yaml, such as `"blocks", 0, "per_listener"`.

    The key need not be in the file. Checking a study adds the line of the nearest key that is.
    """
    return Problem(message, SETTINGS_FILE, key)
