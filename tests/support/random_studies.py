"""Exports of untidy random studies, written with the standard library alone. No name holds a digit."""

import csv
import json
import random
from itertools import combinations, product

POINTS = ["bad", "poor", "fair", "good", "excellent"]
ACCENTS = ["British", "Hindi", "Spanish", "French"]
QUESTIONS = {
    "similarity": ("ordinal", POINTS),
    "intelligibility": ("ordinal", POINTS),
    "naturalness": ("ordinal", POINTS),
    "transcription": ("numeric", []),
    "accent_identification": ("categorical", ACCENTS),
    "mushra": ("numeric", []),
    "comparison": ("ordinal", POINTS),
    "preference": ("categorical", []),
    "abx": ("categorical", []),
    "real_fake": ("categorical", ["real", "fake"]),
}
REASONS = ["no_headphones", "attention", "timing", "duplicate;timing", "incomplete"]


def write_random_study(folder, seed, listeners, questions):
    """Unequal sets, a recording without clones, missing answers, practice, and people who do not count."""
    rng = random.Random(seed)
    systems = rng.sample(["alder", "birch", "cedar"], rng.choice([1, 2, 2, 3]))
    sets = {name: rng.randint(1, 5) for name in rng.sample(["accented", "standard"], rng.choice([1, 2, 2]))}
    voices = [
        {"speaker": f"{name}-{letter}", "speaker_set": name, "item": f"{name}-{letter}-{item}"}
        for name, count in sets.items()
        for letter, item in product("abcde"[:count], "xy"[: rng.randint(1, 2)])
    ]
    quality = {name: rng.gauss(0, 0.6) for name in ["original", *systems, *(v["speaker"] for v in voices)]}
    people = [
        _person(rng, number, counts=number < listeners) for number in range(listeners + rng.randint(0, 4))
    ]
    trials = []
    for person, question in product(people, questions):
        diligence, leniency = rng.uniform(0.4, 1), rng.gauss(0, 0.5)
        for voice in voices:
            for row in _trials(rng, question, voice, systems, quality, leniency, cloned=voice != voices[-1]):
                if rng.random() < diligence:
                    kind = "test" if rng.random() < 0.95 else "practice"
                    trials.append({"listener": person["listener"], "kind": kind, "question": question, **row})
    clones = [_recording(voice, system) for voice, system in product(voices, systems)]
    cells = {(row["speaker"], row["speaker_set"], row["system"]) for row in clones}
    folder.mkdir()
    _write(folder / "trials.csv", trials)
    _write(folder / "listeners.csv", people)
    _write(folder / "codebook.csv", map(_codebook_entry, questions))
    _write(folder / "scores.csv", [_scores(rng, row) for row in clones])
    _write(folder / "distances.csv", [_distances(rng, *cell) for cell in sorted(cells)])


def _person(rng, number, counts):
    reasons = "" if counts else rng.choice(REASONS)
    underway = reasons == "incomplete" and rng.random() < 0.5
    name = "L-" + "".join("abcdefghij"[int(digit)] for digit in str(number))
    return {"listener": name, "included": counts, "underway": underway, "reasons": reasons, "flags": ""}


def _recording(voice, system, source=None):
    source = source or ("original" if system == "original" else "clone")
    name = f"{voice['item']}/{system}"
    recording = name if source == "clone" else f"{voice['item']}/original"
    return {**voice, "system": system, "source": source, "stimulus": name, "recording": recording}


def _trials(rng, question, voice, systems, quality, leniency, cloned):
    def rating(system):
        latent = 3.2 + quality[system] + quality[voice["speaker"]] + leniency + rng.gauss(0, 0.8)
        return min(max(round(latent), 1), 5)

    if question == "intelligibility":
        for system in systems:
            sources = rng.sample(["original", "clone"], 2) if cloned else ["original"]
            for exposure, source in enumerate(sources, start=1):
                answer = {"rating": rating(system if source == "clone" else source)}
                yield _recording(voice, system, source) | answer | {"sentence_exposure": exposure}
    elif question in ("comparison", "preference", "abx"):
        for pair in combinations(["original", *systems], 2):
            yield _contest(rng, question, voice, pair, margin=rating(pair[1]) - rating(pair[0]))
    else:
        with_real_speech = question in ("naturalness", "mushra", "real_fake")
        for system in ["original", *systems] if with_real_speech else systems:
            yield _recording(voice, system) | _answer(rng, question, voice, system, rating(system))


def _answer(rng, question, voice, system, rating):
    if question == "similarity":
        return {"rating": rating, "source": "", "recording": ""}
    if question == "transcription":
        return {"response": "words", "score": (5 - rating) * rng.randint(0, 2) / 10}
    if question == "accent_identification":
        expected = {"a": "British", "b": "Hindi", "c": "Hindi", "d": "Spanish", "e": ""}[voice["speaker"][-1]]
        return {
            "expected": expected,
            "response": expected if expected and rating > 3 else rng.choice(ACCENTS),
        }
    if question == "mushra":
        role = "hidden_reference" if system == "original" else "test"
        return {"score": 20 * rating - rng.randint(0, 19), "slot_role": role}
    if question == "real_fake":
        signal, said = int(system != "original"), int(rating < 4)
        return {
            "response": ["real", "fake"][said],
            "signal": signal,
            "said_signal": said,
            "correct": int(said == signal),
        }
    return {"rating": rating}


def _contest(rng, question, voice, pair, margin):
    baseline, tested = pair
    label = f"{baseline} vs {tested}"
    row = {**voice, "system": label, "stimulus": f"{voice['item']}/{label}", "first_system": rng.choice(pair)}
    row |= {"baseline_system": baseline, "tested_system": tested}
    if question == "comparison":
        value = min(max(margin, -2), 2)
        return row | {"rating": value + 3, "value": value}
    if question == "preference":
        chosen = tested if margin > 0 else baseline
        return row | {"response": chosen if margin else "no preference", "tie": int(margin == 0)}
    return row | {"response": rng.choice(pair), "correct": int(margin != 0 or rng.random() < 0.5)}


def _codebook_entry(question):
    analysis, scale = QUESTIONS[question]
    entry = {"table": "questions", "name": question, "type": question, "analysis": analysis}
    values = "[-2, -1, 0, 1, 2]" if question == "comparison" else ""
    return entry | {"scale": json.dumps(scale) if scale else "", "values": values, "description": ""}


def _scores(rng, recording):
    """Some recordings lack some scores."""
    scores = {name: rng.random() for name in ("wer", "utmos", "speaker_similarity") if rng.random() < 0.8}
    return {key: value for key, value in recording.items() if key != "stimulus"} | {"wer": "", **scores}


def _distances(rng, speaker, speaker_set, system):
    cell = {"speaker": speaker, "speaker_set": speaker_set, "system": system}
    return cell | {"d_oo": random.Random(speaker).uniform(0.2, 0.3), "d_oc": rng.uniform(0.3, 0.5)}


def _write(path, rows):
    rows = list(rows)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(name for row in rows for name in row)))
        writer.writeheader()
        writer.writerows(rows)
