import pytest
from pydantic import ValidationError

from soundalike.app.study.checking.checks import design_notes, design_problems
from support.designs import crossed, design_of, recording

TYPED = {"present": "recordings", "questions": ["transcription"], "practice": 0}


def problems(*arguments, **settings):
    return "\n".join(map(str, design_problems(design_of(*arguments, **settings))))


def test_a_practice_recording_needs_what_its_questions_need():
    recordings = [*crossed(), recording("s0", "A", "warm-up", role="practice")]
    assert "s0/A/warm-up, have no `text`" in problems(recordings, {**TYPED, "practice": 1})
    assert not problems(recordings, TYPED)


def test_speakers_with_no_original_are_named_in_one_line():
    clones = [each for each in crossed(speakers=3) if each.system != "original" or each.speaker == "s0"]
    assert problems(clones).count("'s1', 's2' have clones but no original") == 1


def test_one_transcription_block_may_not_use_up_the_sentences_of_the_next():
    def blocks(first, second):
        again = [{"type": "transcription", "name": "again"}]
        return (
            {**TYPED, "only": {"system": "A"}, **first},
            {**TYPED, "only": {"system": "B"}, "name": "second", "questions": again, **second},
        )

    recordings, half = crossed(items=4), {"per_listener": 2}
    assert "may leave only 0" in problems(recordings, *blocks({}, {}))
    assert "may leave only 1" in problems(recordings, *blocks({**half, "practice": 1}, half))
    assert not problems(recordings, *blocks(half, half))


@pytest.mark.parametrize(("key", "right"), [("reference_set", "accented"), ("reference_system", "B")])
def test_a_misspelt_reference_is_found_before_anyone_listens(key, right):
    assert f"analysis.{key}" in problems(crossed(), analysis={key: right + "x"})
    assert not problems(crossed(), analysis={key: right})


@pytest.mark.parametrize(
    ("term", "fits"),
    [("speaker", False), ("rating", False), ("txet", False), ("text", True), ("gender", True)],
)
def test_a_term_that_the_report_would_refuse_is_refused_now(term, fits):
    assert ("analysis.terms[1]" not in problems(crossed(), analysis={"terms": [term]})) == fits


@pytest.mark.parametrize(
    "settings",
    [
        {"recruitment": {"mode": "sona", "sona_url": "https://[school].sona-systems.com/credit"}},
        {"screening": {"demographics": [{"type": "comment", "name": f"q{n}"} for n in range(101)]}},
        {"screening": {"headphones": {"prompt": "?", "options": ["yes", {"value": "", "label": "No"}]}}},
    ],
)
def test_settings_that_would_fail_only_with_a_listener_are_refused(settings):
    with pytest.raises(ValidationError):
        design_of(crossed(), **settings)


def test_a_system_that_one_set_lacks_stops_only_the_paired_study():
    recordings = [each for each in crossed() if (each.speaker_set, each.system) != ("accented", "B")]
    missing, single = "set 'accented' has no recording by system 'B'", {**TYPED, "questions": ["quality"]}
    assert missing in problems(recordings)
    assert not problems(recordings, single)
    assert missing in " ".join(design_notes(design_of(recordings, single)))
