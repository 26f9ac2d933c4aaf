"""A first guess at the patterns that label a folder's audio. A person confirms or corrects it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from .manifest import ORIGINAL

REAL_SPEECH = re.compile(
    r"orig(inal)?s?|gt|ground[ _-]?truth|real|natural|human|recorded|原声|原始|真人", re.IGNORECASE
)
_PROMPT = re.compile(r"(audio[ _-]?)?prompts?|ref(erence)?s?|enroll?(ment)?", re.IGNORECASE)
_LIKE_A_SYSTEM = re.compile(r"tts|vits|vc|voice|sys|model|base|ours|proposed|clone|exp\d|克隆", re.IGNORECASE)
_LIKE_A_SPEAKER = re.compile(r"(p|s|f|m|spk|speaker|talker|id|ssb)[ _-]?\d+", re.IGNORECASE)
_PATTERN_MARKS = re.compile(r'[{}*;"\\]')


@dataclass(eq=False)
class _Part:
    """One folder level, or one piece of the file names, across files that are laid out alike."""

    values: list[str]
    in_name: bool = False
    column: str = ""

    def share(self, kind: re.Pattern[str]) -> float:
        distinct = set(self.values)
        return sum(bool(kind.search(value)) for value in distinct) / len(distinct)

    @property
    def count(self) -> int:
        return len(set(self.values))


def propose_patterns(files: Sequence[str]) -> list[str]:
    """Patterns for relative paths, which need not exist, in the form that `folders.label` takes."""
    layouts = defaultdict(list)
    for file in files:
        path = PurePosixPath(unicodedata.normalize("NFC", file))
        layouts[len(path.parts)].append(path)
    has_real = any(REAL_SPEECH.fullmatch(part) for file in files for part in re.split(r"[/_.]", file))
    patterns: list[str] = []
    speakers: set[str] = set()
    # Real recordings usually lie least deep, and their speakers help to read the clones' paths.
    for _, paths in sorted(layouts.items()):
        parts = _parts(paths)
        _assign_columns(parts, speakers)
        speakers |= {value for part in parts if part.column == "speaker" for value in part.values}
        suffixes = {path.suffix.lower() for path in paths}
        patterns += _patterns(parts, suffixes.pop() if len(suffixes) == 1 else ".*", has_real)
    return patterns


def _parts(paths: list[PurePosixPath]) -> list[_Part]:
    """The names are cut at underscores only where the folders cannot give both a speaker and a system."""
    folders = [_Part(list(level)) for level in zip(*(path.parent.parts for path in paths), strict=True)]
    telling = [part for part in folders if part.count > 1 or _is_real(part.values[0])]
    stems = [path.stem for path in paths]
    pieces = min(3 - min(len(telling), 2), *(len(re.split("_+", stem.strip("_"))) for stem in stems))
    split = [stem.split("_", pieces - 1) for stem in stems]
    if not all(map(all, split)):
        split = [[stem] for stem in stems]
    return [*folders, *(_Part(list(piece), in_name=True) for piece in zip(*split, strict=True))]


def _is_real(name: str) -> bool:
    return bool(REAL_SPEECH.fullmatch(name) or _PROMPT.fullmatch(name))


def _assign_columns(parts: list[_Part], speakers: Collection[str]) -> None:
    def free() -> list[_Part]:
        return [part for part in parts if not part.column]

    def assign(column: str, candidates: Sequence[_Part]) -> None:
        if candidates and all(part.column != column for part in parts):
            candidates[0].column = column

    last = parts[-1]
    assign("system", [part for part in reversed(parts) if any(map(_is_real, set(part.values)))])
    assign("speaker", [part for part in free() if not set(part.values).isdisjoint(speakers)])
    assign("speaker", [part for part in free() if all(map(_LIKE_A_SPEAKER.fullmatch, set(part.values)))])
    varying = [part for part in free() if part.count > 1 and part is not last]
    like_systems = [part for part in reversed(varying) if part.share(_LIKE_A_SYSTEM) > 0]
    assign("system", sorted(like_systems, key=lambda part: -part.share(_LIKE_A_SYSTEM)))
    assign("system", sorted((part for part in varying if not _groups_speakers(part, parts)), key=_count))
    assign("system", [part for part in reversed(free()) if not part.in_name])
    assign("speaker", sorted((part for part in varying if not part.column), key=_count, reverse=True))
    if not last.column and _has_prompts(parts):
        assign("speaker", [last])  # One prompt for each file name: the names are the voices.
    assign("speaker_set", [part for part in free() if part is not last and _groups_speakers(part, parts)])
    if not last.column:
        last.column = "item"


def _count(part: _Part) -> int:
    return part.count


def _has_prompts(parts: list[_Part]) -> bool:
    return any(_PROMPT.fullmatch(value) for part in parts if part.column == "system" for value in part.values)


def _groups_speakers(part: _Part, parts: list[_Part]) -> bool:
    """Whether every speaker lies in just one of its several folders, as in a speaker set."""
    speaker = next((other for other in parts if other.column == "speaker"), None)
    if speaker is None or not 1 < part.count < speaker.count:
        return False
    return len(set(zip(part.values, speaker.values, strict=True))) == speaker.count


def _patterns(parts: list[_Part], suffix: str, has_real: bool) -> list[str]:
    """One pattern for each name of real speech, and one for all other systems."""
    columns = {part.column: part for part in parts if part.column}
    spare = [part for part in parts if not part.column and part.count > 1]
    for number, part in enumerate(spare, start=1):
        part.column = "group" if len(spare) == 1 else f"group_{number}"
    common = {} if "speaker" in columns else {"speaker": "speaker"}
    if "system" not in columns:
        return [_written(parts, suffix, None, common | {"system": "system"})]
    systems = {name.casefold(): name for name in columns["system"].values}.values()
    real = [name for name in systems if _is_real(name) and name.casefold() != ORIGINAL]
    patterns = []
    for name in real:
        values = {"system": ORIGINAL}
        if _PROMPT.fullmatch(name):
            # A prompt says other words than the clones that were made from it.
            values["item"] = "_".join([name, *(f"{{{c}}}" for c in ("speaker", "item") if c in columns)])
            if has_real:
                values["role"] = "enrolment"
        patterns.append(_written(parts, suffix, name, common | values))
    if len(real) < len(systems):
        labelled = [part.values for part in parts if part not in spare]
        if len(set(zip(*labelled, strict=True))) < len(parts[0].values):
            # Such as exp1/baseline and exp2/baseline, which are two systems.
            common["system"] = "_".join(f"{{{part.column}}}" for part in (*spare, columns["system"]))
        patterns.append(_written(parts, suffix, None, common))
    return patterns


def _written(parts: list[_Part], suffix: str, system: str | None, values: dict[str, str]) -> str:
    def text(part: _Part) -> str:
        if part.column == "system" and system:
            return system
        if part.column:
            return f"{{{part.column}}}"
        return "*" if _PATTERN_MARKS.search(part.values[0]) else part.values[0]

    name = "_".join(text(part) for part in parts if part.in_name)
    path = "/".join([*(text(part) for part in parts if not part.in_name), name + suffix])
    return "; ".join([path, *(f"{column}={value}" for column, value in values.items())])
