"""Every count, share and mean that a finding states is computed again from the exported files."""

import csv
import re
from collections import Counter
from functools import partial
from statistics import fmean

import pytest

from soundalike.analysis.pipeline import analyse
from soundalike.analysis.report.findings import Evidence, Observed
from soundalike.app.exchange.analysis_inputs import read_inputs
from support.random_studies import write_random_study

PAPER = ["similarity", "intelligibility"]
ACCENT = ["naturalness", "transcription", "accent_identification"]
STANDARD = ["mushra", "comparison", "preference", "abx", "real_fake"]
STUDIES = [
    (1, PAPER + STANDARD),
    (2, PAPER + ACCENT + STANDARD),
    (3, ACCENT),
    (7, STANDARD),
    (15, ACCENT),
    (33, PAPER),
    (60, PAPER),
]
REASONS = {
    "reported no headphones": "no_headphones",
    "duplicate attempt": "duplicate",
    "did not finish": "incomplete",
    "failed attention checks": "attention",
    "answered impossibly fast": "timing",
}
SCORES = {"word error rate": "wer", "UTMOS": "utmos", "speaker similarity": "speaker_similarity"}
FROM_A_MODEL = [
    r"(an estimated|up to|anything from) −?[\d,.]+%?( to −?[\d,.]+%?)?",
    r"d′ −?[\d.]+",
    r"−?[\d.]+ (logits|in distance)|95% CI −?[\d.]+ to −?[\d.]+",
    r"(\d+ of (the )?)?\d+ ((further )?pairs?|tests?|verdicts?|conditions?|differed|others|that have a test)",
    r"(for|in) (\d+|none) of (the )?\d+|for \d+ of the",
]
"""Estimates, and counts of tests. The export does not give these, and the models' own tests check them."""


class Export:
    """The files, read with nothing of Soundalike's."""

    def __init__(self, folder):
        self.tables = {}
        for name in ("trials", "listeners", "scores", "distances"):
            with (folder / f"{name}.csv").open(encoding="utf-8") as file:
                self.tables[name] = list(csv.DictReader(file))
        self.listeners = self.tables["listeners"]
        self.tests = [row for row in self.tables["trials"] if row["kind"] == "test"]
        retained = {row["listener"] for row in self.listeners if row["included"] == "True"}
        self.tables["trials"] = [row for row in self.tests if row["listener"] in retained]
        for row in self.tests:
            row["value"] = row.get("value") or row.get("rating") or row.get("score")
            if row.get("expected"):
                row["correct"] = int(row["response"] == row["expected"])

    def rows(self, table, **wanted):
        return [
            row
            for row in self.tables[table]
            if all(str(row.get(column, "")) in map(spelt, values) for column, values in wanted.items())
        ]

    def value_of(self, claim):
        rows = self.rows(claim.table, **claim.where)
        if claim.statistic == "rows":
            return len(rows)
        cells = [str(row[claim.column]) for row in rows]
        if claim.statistic == "distinct":
            return len(set(cells))
        if claim.statistic == "share":
            return fmean(cell in map(spelt, claim.among) for cell in cells)
        return fmean(map(float, cells))

    def numbers_in_words(self, question, about):
        """For each phrase with a number `n` in it, a function from the phrase's names to the true number."""
        excluded = [row for row in self.listeners if row["included"] == row["underway"] == "False"]
        first_reasons = Counter(row["reasons"].split(";")[0] for row in excluded)
        answered = {row["listener"] for row in self.tests}
        paper = {"no_headphones", "duplicate", "incomplete"}
        against_paper = {row["listener"] for row in self.listeners if paper & {*row["reasons"].split(";")}}
        rated = {(row["speaker"], row["system"]) for row in self.rows("trials", question=["similarity"])}
        heard = self.rows("trials", question=[question])
        tested = self.tested_rows(question, about)
        systems = {name for row in heard for name in row["system"].split(" vs ")}
        scores = "|".join(SCORES)
        return {
            r"(?P<n>\d+) \w+ still underway": lambda: len(self.rows("listeners", underway=[True])),
            rf"({'|'.join(REASONS)}) \((?P<n>\d+)\)": lambda reason: first_reasons[REASONS[reason]],
            r"paper's exclusion rules \((?P<n>\d+) listener": lambda: len(answered - against_paper),
            r"no exclusions \((?P<n>\d+) listener": lambda: len(answered),
            r"(?P<n>\d+) points (?=from)": lambda: len(rated),
            r"from (?P<n>\d+) speakers": lambda: len({speaker for speaker, _ in rated}),
            r"these (?P<n>\d+) speakers": lambda: len({row["speaker"] for row in tested}),
            r"(?P<n>\d+) sentences": lambda: len({row["item"] for row in tested}),
            r"(?P<n>\d+) in (accented|standard)": lambda name: len(
                {row["speaker"] for row in tested if row["speaker_set"] == name}
            ),
            rf"Across (?P<n>\d+) recordings, (?:rated )?(\w+).* ({scores})": self.scored_and_rated,
            rf"({scores}) for (?P<n>\d+) recording": lambda score: len(self.scored(score)),
            r"chance level of (?P<n>\d+)%": lambda: 25 if question == "accent_identification" else 50,
            r"these (?P<n>\d+) recordings": lambda: len(
                {row["recording"] or row["stimulus"] for row in tested}
            ),
            r"(?P<n>\d+) synthetic systems": lambda: len(systems - {"original"}),
            r"(?P<n>\d+) systems": lambda: len(
                systems - {"original"} if question == "real_fake" else systems
            ),
            r"(\w+) averaged (?P<n>[\d.]+) (above|below) the": partial(self.lead_over_real_speech, question),
        }

    def tested_rows(self, question, about):
        """Those of the pairing that a finding is about, or else all that can be scored."""
        if question == "distances":
            return self.tables["distances"]
        pairing = {
            column: about[column] for column in ("tested_system", "baseline_system") if column in about
        }
        rows = self.rows("trials", question=[question], **pairing)
        return [row for row in rows if question != "accent_identification" or row["expected"]]

    def lead_over_real_speech(self, question, system, side):
        rated = (self.rows("trials", question=[question], system=[name]) for name in (system, "original"))
        synthetic, real = (fmean(float(row["value"]) for row in rows) for rows in rated)
        return synthetic - real if side == "above" else real - synthetic

    def scored(self, score):
        return {row["recording"] for row in self.tables["scores"] if row.get(SCORES[score])}

    def scored_and_rated(self, question, score):
        rated = {
            row["recording"] or row["stimulus"] for row in self.rows("trials", question=[question.lower()])
        }
        return len(self.scored(score) & rated)


def spelt(value):
    return str(value).removesuffix(".0")


def is_rounded(printed, true):
    decimals = len(printed.partition(".")[2])
    return abs(float(printed.replace("−", "-").replace(",", "")) - true) <= 0.5 * 10**-decimals + 1e-9


def check_observed(claim, finding, export):
    true = export.value_of(claim)
    printed = str(claim).split()[0]
    assert printed in finding
    assert is_rounded(printed.removesuffix("%"), 100 * true if "%" in printed else true), (finding, claim)
    # A number about one system or set stands in a sentence that names it.
    for column in ("speaker_set", "system", "source", "tested_system", "response"):
        if len(levels := claim.where.get(column, ())) == 1 and levels != ("original",):
            assert levels[0] in finding, (finding, claim)


def check_words(finding, section, export):
    """Returns how many numbers the plain words hold. A number that nothing here accounts for fails."""
    plain = [part.remark if isinstance(part, Evidence) else part for part in finding.parts]
    words = "".join("#" if isinstance(part, Observed) else part for part in plain)
    about = finding.observed[0].where if finding.observed else {}
    phrases, checked = export.numbers_in_words(section.name, about), 0
    for phrase, true_value in phrases.items():
        for found in re.finditer(phrase, words):
            named = [word for word in found.groups() if word != found["n"]]
            assert is_rounded(found["n"], true_value(*named)), finding
            checked += 1
    for phrase in [*phrases, *FROM_A_MODEL]:
        words = re.sub(phrase, "", words)
    assert not re.search(r"\d", words), f"Nothing recomputes a number in: {finding}"
    return checked


@pytest.mark.parametrize(("listeners", "questions"), STUDIES)
def test_every_count_share_and_mean_in_the_findings_is_the_exports(tmp_path, listeners, questions):
    folder = tmp_path / "export"
    write_random_study(folder, seed=listeners, listeners=listeners, questions=questions)
    report = analyse(read_inputs(folder, scores=folder / "scores.csv", distances=folder / "distances.csv"))
    export, checked = Export(folder), 0
    for section in report.sections:
        for finding in (*section.findings, *section.headlines):
            assert not re.search(r"\b(nan|inf)\b|∞", finding)
            for claim in finding.observed:
                check_observed(claim, finding, export)
            checked += len(finding.observed) + check_words(finding, section, export)
    assert checked >= 2 * len(questions)
    assert 1 <= len(report.headlines) <= 5
