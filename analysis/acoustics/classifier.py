"""An accent or language classifier: its probabilities, and its embedding of the accent."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...stimuli.audio import Samples
from .cache import Result
from .checkpoint import MARKER, load_checkpoint
from .distances import unit_length
from .pretrained import Pretrained, find_pretrained
from .tokens import Whole

COSINE_SCALE = 30
"""SpeechBrain's ECAPA classifiers return cosines, which their recipes train with a softmax at this scale."""
REMEDY = (
    "Give --accent-model the folder, or the name on the hub, of a SpeechBrain accent or language classifier."
)


def find_classifier(source: str) -> Pretrained:
    return find_pretrained(source, marker=MARKER, remedy=REMEDY)


def load_classifier(model: Pretrained) -> Callable[[Samples], Result]:
    """A function from a recording to the `labels`, their `probabilities` and a unit `vector`."""
    network = load_checkpoint(model)
    with model.loading():
        import torch
        from speechbrain.lobes.models.ECAPA_TDNN import Classifier as CosineClassifier

        labels = _labels(network.hparams.label_encoder, Path(model.source))
    scale = COSINE_SCALE if isinstance(network.mods.classifier, CosineClassifier) else 1

    def classify(samples: Samples) -> Result:
        with torch.inference_mode():
            pieces = Whole().cut(samples).values()
            embeddings = torch.cat([network.encode_batch(torch.from_numpy(piece)) for piece in pieces])
            # A softmax turns logits and log probabilities alike into probabilities.
            probabilities = (scale * network.mods.classifier(embeddings).flatten(1)).softmax(dim=1)
        return {
            "labels": np.array(labels),
            "probabilities": probabilities.mean(dim=0).cpu().numpy(),
            "vector": unit_length(embeddings.flatten(1).mean(dim=0).cpu().numpy()),
        }

    return classify


def _labels(encoder: Any, folder: Path) -> list[str]:
    """SpeechBrain passes over a missing label file in silence, and renames the file in a `savedir`."""
    if not encoder.ind2lab:
        encoder.load_if_possible(folder / "label_encoder.ckpt")
    if not encoder.ind2lab:
        raise ValueError("it has no labels: its label_encoder.txt or label_encoder.ckpt is missing or empty.")
    return [str(label) for _, label in sorted(encoder.ind2lab.items())]


def label_index(labels: Sequence[str], name: str) -> int | None:
    """`Chinese`, `zh` and `zh: Chinese` all name the label `zh: Chinese`."""
    for index, label in enumerate(labels):
        if name.casefold() in (part.strip().casefold() for part in (label, *label.split(":"))):
            return index
    return None
