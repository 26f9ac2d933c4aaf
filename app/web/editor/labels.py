"""The form's words for settings. One that is not named here appears under its own name."""

from pydantic.fields import FieldInfo

from ....analysis.report.wording import capital
from ....stimuli.errors import Key

NOT_SET = "Automatic"
FIXED = ("rehearsal", "audio", "type")
"""Not in the form: they are settled when a study, its recordings or a question are first made."""
ADVANCED = {
    *("name", "only", "max_plays", "break_every", "required", "about", "follows_side", "values"),
    *("attempts", "demographics", "headphones"),
}
"""Folded away under "More"."""

_MARKDOWN = "An empty line starts a paragraph, and **two stars** make text bold."
_EMPTY_FOR_NONE = "Leave it empty for no limit."
_WORDS = {
    "title": ("Title", "Listeners see it."),
    "languages": ("Languages", "Codes such as en or zh, one to a line. The first is the default."),
    "wording": ("Consent and closing words", ""),
    "consent": ("Consent text", f"As your ethics board approved it, with how to reach you. {_MARKDOWN}"),
    "wording.completed": ("Words for those who finish", ""),
    "wording.screened_out": ("Words for those who are screened out", ""),
    "screening": ("Screening", "What is asked and tested before the first trial."),
    "screening.language": (
        "Language that listeners must speak",
        "It stands for {language} in the questions.",
    ),
    "eligibility": ("Who may take part", "Whoever gives an answer that is not accepted is screened out."),
    "accept": ("Accepted answers", "The options' values, one to a line."),
    "demographics": ("Questions about the listener", ""),
    "headphones": ("The question about headphones", ""),
    "headphone_tests": ("Headphone tests", "Each takes about a minute."),
    "attempts": ("Tries at a headphone test", ""),
    "blocks": ("Blocks of trials", "Each block presents one kind of page, in random order."),
    "name": ("Name in the export", "Letters, digits and underscores."),
    "present": ("Each page presents", ""),
    "only": ("Only these recordings", "Such as {system: [alder, birch], speaker_set: accented}."),
    "questions": ("Questions", ""),
    "instructions": ("Instructions", _MARKDOWN),
    "per_listener": ("Trials for each listener", "Empty for all. Otherwise each gets a balanced subset."),
    "max_trials": ("Most trials for each listener", _EMPTY_FOR_NONE),
    "practice": ("Practice trials", ""),
    "attention_checks": ("Attention checks", "Pages that say which answer to choose."),
    "anchors": ("Hidden anchor pairs", "Of each kind: one recording twice, and two different speakers."),
    "break_every": ("Trials between breaks", "0 for no breaks."),
    "max_plays": ("Most plays of a recording", _EMPTY_FOR_NONE),
    "blocks.gold": ("Gold items", "Recordings with the role gold, whose right answer is known."),
    "baseline": ("Baseline system", "Every other is compared with it. Empty to compare all pairs."),
    "real_speech": ("Real speech is one of the systems", ""),
    "sentences": ("Sentences on one page", ""),
    "reference": ("Offer a real recording as the reference", ""),
    "low_pass_anchors": ("Low-pass anchors, in Hz", ""),
    "prompt": ("Question", ""),
    "labels": ("Labels of the scale", "One to a line, lowest first."),
    "values": ("Values of the scale", "One number to a line, such as -3 to 3. Empty for 1, 2, 3 and so on."),
    "about": ("Asked about", ""),
    "required": ("Must be answered", ""),
    "follows_side": ("Compares one side of the page with the other", ""),
    "value": ("Value in the export", ""),
    "label": ("Words on the page", ""),
    "questionnaires": ("Questionnaires", "Pages of questions before or after the trials."),
    "exclusions": (
        "Exclusion rules",
        "What follows when a listener fails a rule. No answer is ever deleted.",
    ),
    "attention_failures": ("Failed attention checks that fail the rule", ""),
    "gold_failures": ("Missed gold items that fail the rule", ""),
    "fast_trials": ("Impossibly fast trials that fail the rule", ""),
    "one_answer_trials": ("Fewest trials for “always the same answer”", ""),
    "skipped_share": ("Share of trials that may be skipped", "From 0 to 1."),
    "mode": ("Listeners come", ""),
    "target": ("Target", "The study stops taking newcomers at this many retained listeners."),
    "codes": ("Completion codes", "Prolific needs the first two."),
    "sona_url": ("SONA's client-side completion URL", ""),
    "terms": (
        "Further model terms",
        "Columns of the recordings or questions on the listener, one to a line.",
    ),
    "reference_set": ("Reference speaker set", "The one that others are compared with."),
    "reference_system": ("Reference system", ""),
    "margin": ("Equivalence margin", "In scale points: within this, a system is as good as real speech."),
}
"""By a setting's name, or by `section.name` where one name has two meanings."""
_CHOICES = {
    "true": "Yes",
    "false": "No",
    "screen_out": "Screen out at once",
    "exclude": "Exclude afterwards",
    "flag": "Only flag",
    "huggins": "Huggins pitch: which noise hides a tone?",
    "antiphase": "Antiphase: which tone is quietest?",
    "mode.open": "By an open link",
    "mode.lab": "To a computer in the lab",
    "mode.invitation": "By personal invitations",
    "mode.prolific": "From Prolific",
    "mode.sona": "From SONA",
    "present.pairs": "An original and its clone",
    "present.recordings": "One recording",
    "present.system_pairs": "Two systems",
    "present.with_reference": "A reference, then one recording",
    "present.speaker_pairs": "Two voices, the same or different",
    "present.abx": "A, B and X",
    "present.mushra": "Every system, with sliders",
    "sentences.same": "Always the same",
    "sentences.any": "The same where possible",
    "about.recording": "Each recording",
    "about.pair": "The pair",
    "about.trial": "The whole page",
    "type.abx": "ABX",
    "type.mushra": "MUSHRA",
}


def describe(key: Key, info: FieldInfo) -> tuple[str, str]:
    """A setting's label and its help."""
    name = str(key[-1])
    if info.title:
        return capital(info.title), info.description or ""
    own = _WORDS.get(f"{key[0]}.{name}") or _WORDS.get(name)
    return own or (_as_words(name), info.description or "")


def choice_label(setting: str, value: str) -> str:
    return _CHOICES.get(f"{setting}.{value}") or _CHOICES.get(value) or _as_words(value)


def _as_words(name: str) -> str:
    return capital(name.replace("_", " "))
