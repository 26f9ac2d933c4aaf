"""Guesses for jsPsych, which has a row for each event."""

import re

from ..export import Export, translated
from ..jspsych import audio_in
from .common import ROLES, Guess, distinct, label_templates, looks_closed, question_name, topics

_MAX_UNLIKELY = 20


def guess_jspsych(export: Export, skip: set[str]) -> list[Guess]:
    """One entry for each kind of event that has a response. Those that follow audio are likely."""
    rows = export.rows
    played = translated(rows["stimulus"], audio_in) != ""
    prompts = rows["stimulus"].mask(played, "")
    labels = label_templates(export, ["speaker", "speaker_set", "system", "source", "item"])
    fields = {"stimulus": "{audio}", "position": "{trial_index}"} | labels
    guesses: list[Guess] = []
    for name in (name for name in rows.columns if re.match(r"response(\.|\Z)", name) and name not in skip):
        answered = rows[rows[name] != ""]
        for (kind, prompt), events in answered.groupby([answered["trial_type"], prompts], sort=False):
            text = " ".join(re.sub("<[^<>]*>", " ", str(prompt)).split())
            where = {"trial_type": kind} | ({"stimulus": prompt} if prompt else {})
            on_audio = (
                played.loc[events.index].all()
                or events.groupby(export.listeners)["audio"].nunique().max() > 1
            )
            fallback = name.partition(".")[2] or f"question_{sum(guess.likely for guess in guesses) + 1}"
            entry = {"column": name, "where": where, "question": question_name(f"{name} {text}", fallback)}
            seen = distinct(events[name])
            screening = "headphones" in topics(ROLES, f"{text} {events['audio'].iloc[0]}")
            likely = looks_closed(seen) and not screening and (len(seen) > 1 or len(events) < 3)
            form = {"type": "number"} if "slider" in str(kind) else None
            if on_audio:
                guesses.append(Guess({**entry, **fields}, text, [seen], likely, form))
            elif len(seen) > 1 or "." in name:
                guesses.append(Guess(entry, text, [seen], likely and not played.any(), form))
    unlikely = [guess for guess in guesses if not guess.likely]
    return [guess for guess in guesses if guess.likely] + unlikely[:_MAX_UNLIKELY]
