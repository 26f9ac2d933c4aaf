"""Whatever is typed into study.yaml is refused with a message, or can be taken to the end and exported."""

import json
from copy import deepcopy
from random import Random

import pytest

from soundalike.app.exchange.export import collect
from soundalike.app.store.listening.progress import Underway
from soundalike.app.study.questions import TYPES
from soundalike.app.study.runs.steps import fields
from soundalike.app.web.listener.pages import state_of
from soundalike.app.web.site import Site
from soundalike.app.workspace.study import load_checked
from soundalike.stimuli.errors import InputError
from support.listening import good_values, lab_for
from support.studies import tone_study

ASKED = {"prompt": {"en": "Which?", "zh": "哪个？"}, "required": True, "about": "trial"}
VALID = {
    "title": "Voices",
    "languages": ["en", "zh"],
    "wording": {"consent": "I agree.", "completed": "Thanks."},
    "screening": {
        "eligibility": [{**ASKED, "name": "adult", "options": ["yes", "no"], "accept": ["yes"]}],
        "demographics": [{**ASKED, "type": "scale", "name": "age", "labels": ["Young", "Old"]}],
        "headphone_tests": [],
        "attempts": 1,
    },
    "blocks": [
        {"name": "typed", "present": "recordings", "per_listener": 1, "questions": ["transcription"]},
        {
            "name": "rated",
            "present": "pairs",
            "only": {"system": ["alder", "birch"]},
            "questions": [
                {"type": "similarity", "name": "alike", "required": True, "labels": ["No", "Maybe", "Yes"]},
                {**ASKED, "type": "choice", "name": "pick", "options": [{"value": "a", "label": "A"}, "b"]},
                "accent_identification",
            ],
            "per_listener": 2,
            "practice": 1,
            "attention_checks": 1,
            "anchors": 1,
            "break_every": 2,
        },
        {"present": "system_pairs", "max_plays": 2, "practice": 0, "questions": ["preference"]},
    ],
    "questionnaires": [
        {"when": "after", "title": "More", "questions": [{"type": "comment", "name": "note"}]}
    ],
    "exclusions": {"timing": "flag", "anchors": "exclude", "skipped_share": 0.2},
    "recruitment": {"mode": "open", "target": 500, "codes": {"completed": "DONE", "screened_out": "OUT"}},
    "analysis": {"terms": ["age"], "reference_system": "alder"},
}
ODD = [None, True, False, 0, 1, 2, 20, -1, 0.5, 10**30, "", " ", [], {}, [[]], {"en": ""}, {"zh": "中"}]
ODD += ["\0", "\ud800", "{{ 7*7 }}", "%(x)s {label}", "<b>", "=1+1", "a;b", "NA", "all", "007", "中文"]
WORDS = [
    *TYPES,
    "recording",
    "pair",
    "pairs",
    "recordings",
    "system_pairs",
    "before",
    "lab",
    "zh",
    "original",
]
WORDS += ["attention", "interval", "listener", "rating", "self", "speaker", "screen_out"]


def places(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


def mutated(random):
    settings = json.loads(json.dumps(VALID))
    for _ in range(random.choice([1, 1, 2])):
        everywhere = list(places(settings))
        (parent, key), (elsewhere, other) = random.choices(everywhere, k=2)
        alike = [value for value in (*ODD, *WORDS) if type(value) is type(parent[key])]
        choices = random.choice([ODD, alike or ODD, alike or ODD, [elsewhere[other]], []])
        if choices:
            parent[key] = deepcopy(random.choice(choices))
        else:
            del parent[key]
    return {**settings, "rehearsal": True}


def take_and_export(folder, random):
    with lab_for(folder) as lab:
        listener, given = lab.join(), 0
        place = lab.place(listener)
        site = Site(lab.store, place.design, lab.version)
        while state_of(site, "key", place) and isinstance(place, Underway):
            step = place.steps[0][0]
            values = good_values(place.design, step, random.randint(0, 1))
            given += len(fields(place.design, step)) * (step.kind == "test")
            place = lab.send(listener, place.position, values=values)
    assert place.ending == "completed"
    trials = collect(folder).trials
    assert (trials["kind"] == "test").sum() == given > 0
    assert trials.columns.is_unique


@pytest.mark.parametrize("seed", range(2))
def test_a_mutated_study_is_refused_or_works(tmp_path, seed):
    random, refused, taken = Random(seed), 0, 0
    while taken < 12:
        folder = tone_study(tmp_path / f"{refused}-{taken}")
        folder.settings.write_text(json.dumps(mutated(random)))
        try:
            load_checked(folder.root)
        except InputError:
            refused += 1
        else:
            take_and_export(folder, random)
            taken += 1
    assert refused
