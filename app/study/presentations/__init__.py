"""Ways of putting sounds on a page. Each module of this package defines one, and is found by being here."""

from ..discovery import subclasses_in
from .base import Presentation

PRESENTATIONS: dict[str, Presentation] = {
    kind.name: kind() for kind in subclasses_in(__name__, __path__, Presentation)
}
