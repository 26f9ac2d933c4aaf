"""The demo: a rehearsal made of the synthetic speech that ships with the package."""

from pathlib import Path

from ...stimuli.errors import InputError
from ...stimuli.progress import Progress
from ..store.listening.joining import arrivals
from ..store.store import Store
from ..study.folder import StudyFolder
from ..study.wording import Text
from ..web.dashboard.downloads import download_job
from ..web.dashboard.jobs import Runner, status
from ..workspace.provenance import install_results
from ..workspace.recordings import read_stimuli
from ..workspace.starter import Starter, make_study
from ..workspace.study import load_settings, load_study

LISTENERS = 138
"""As many as the paper recruited."""
_RECORDINGS = Path(__file__).parents[2] / "stimuli" / "demo"
_TITLE = {"en": "Soundalike demo", "zh": "Soundalike 演示"}
_STARTER = Starter(
    languages=("en", "zh"),
    rehearsal=True,
    changes={
        ("title",): _TITLE,
        ("blocks", 0, "per_listener"): 18,
        ("blocks", 0, "attention_checks"): 1,
        ("blocks", 0, "anchors"): 1,
        # Someone who tries the demo on loudspeakers should still reach the trials.
        ("exclusions", "no_headphones"): "exclude",
        ("exclusions", "headphone_test"): "exclude",
    },
)


def is_demo(folder: StudyFolder) -> bool:
    return folder.settings.exists() and load_settings(folder).title == Text.model_validate(_TITLE)


def make_demo(folder: StudyFolder, progress: Progress) -> None:
    make_study(folder.root, read_stimuli(_RECORDINGS / "stimuli.csv"), _STARTER, progress)
    install_results(load_study(folder.root), _RECORDINGS)


def missing_listeners(folder: StudyFolder) -> int:
    """An interrupted demo is filled up by the next run."""
    with Store(folder) as store, store.read() as transaction:
        return max(0, LISTENERS - arrivals(transaction))


def make_report(folder: StudyFolder) -> Path:
    """The way that the dashboard does, so that it is there to be read."""
    runner = Runner(folder, download_job(folder, "report"))
    runner.start()
    runner.join()
    made = status(folder, "report")
    if made.failure:
        raise InputError(made.failure)
    return made.files["report.html"]
