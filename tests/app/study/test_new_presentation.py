"""A presentation is one file and one template. This adds one to a copy of the package."""

import shutil
from pathlib import Path

import httpx
import pandas as pd

from support.command import run
from support.server import Server
from support.studies import NO_SCREENING, tone_study

ROOT = Path(__file__).parents[3]
TRIPLES = '''"""An original and two systems' clones of it, in any order."""

from collections import defaultdict

from ..recording import Stimulus
from .base import Presentation, lettered


class Triples(Presentation):
    name = "triples"
    noun = "triples"
    needs = "three recordings of one speaker and item"
    template = "triples.html"

    def stimuli(self, block, recordings, role):
        together = defaultdict(list)
        for recording in block.chosen(recordings, role):
            together[recording.speaker, recording.item].append(recording)
        return [Stimulus.of(three[0], three) for three in together.values() if len(three) == 3]

    def arrange(self, block, stimulus, reverse, random):
        return lettered([(id, "test") for id in random.sample(stimulus.recordings, 3)])
'''
TEMPLATE = """{% extends "presentations/in_turn.html" %}
{% block sounds %}<p>Three voices</p>{{ super() }}{% endblock %}
"""


def test_a_presentation_of_three_sounds_goes_from_check_to_the_export(tmp_path):
    package = tmp_path / "soundalike"
    for top in ("app", "analysis", "stimuli", "templates", "static"):
        shutil.copytree(ROOT / top, package / top)
    (package / "app/study/presentations/triples.py").write_text(TRIPLES)
    (package / "templates/listener/presentations/triples.html").write_text(TEMPLATE)
    block = {"present": "triples", "questions": ["naturalness"], "practice": 0}
    folder = tone_study(tmp_path, blocks=[block], screening=NO_SCREENING, exclusions={"timing": "flag"})

    # From this directory the copy is the package that Python finds.
    assert "2 triples" in run("check", folder.root, cwd=tmp_path).stdout
    with Server(folder, cwd=tmp_path) as server, httpx.Client(base_url=server.url, verify=False) as browser:
        browser.get("")
        state = browser.post("api/consent", json={"agreed": True, "language": "en", "version": 1}).json()
        while state["steps"]:
            step, answer = state["steps"][0], {}
            if "Three voices" in step["html"]:
                assert len({browser.get(sound).content for sound in step["audio"]}) == 3
                answer = {"values": {f"naturalness.{n}": str(n + 1) for n in range(3)}, "plays": [1, 1, 4]}
            state = browser.put(f"api/{state['key']}/{step['position']}", json=answer).json()
    run("export", folder.root, "--out", "out", cwd=tmp_path)

    trials = pd.read_csv(tmp_path / "out" / "trials.csv")
    assert trials[["side", "rating", "plays"]].to_numpy().tolist() == 2 * [
        ["A", 1, 1],
        ["B", 2, 1],
        ["C", 3, 4],
    ]
    for _, rows in trials.groupby("trial"):
        assert set(rows["recordings_shown"]) == {";".join(rows["recording"])}
        assert set(rows["system"]) == {"original", "alder", "birch"}
