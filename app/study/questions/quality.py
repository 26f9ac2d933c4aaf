"""A recording's overall quality, on the five categories of ITU-T P.800."""

from ..wording import Text, stock
from .base import About
from .scale import Labels, Scale

CATEGORIES = (stock("Bad"), stock("Poor"), stock("Fair"), stock("Good"), stock("Excellent"))


class Quality(Scale):
    type: str = "quality"
    about: About = "recording"
    prompt: Text = stock("What is the overall quality of this recording?")
    labels: Labels = CATEGORIES

    needs_audio = True
