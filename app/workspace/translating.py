"""A study's own catalogues, in its `locale` folder: reading, checking and writing them."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from babel.messages import Message
from babel.messages.pofile import normalize

from ...analysis.report.wording import counted
from ...stimuli.errors import InputError, Problem
from ...stimuli.files import write_atomically
from ...stimuli.listing import listed
from ..exchange.formats.files import decode, named_encoding, read_bytes
from ..study.catalogues import (
    Translation,
    Words,
    blanks_in,
    is_translated,
    parse_catalogue,
    quoted,
    shipped_entries,
    stock_wording,
    words_of,
)
from ..study.design import Design
from ..study.folder import StudyFolder
from ..study.wording import Language, Text, parts_of

MAX_MEGABYTES = 1
_HEADER = """\
# Write each translation between the quotation marks after msgstr, and leave the msgid as it is.
# Keep every blank, such as {{number}}, in English: the page fills it in. A line break is \\n.
# Save the file as UTF-8, then run `soundalike check`.
msgid ""
msgstr ""
"Language: {language}\\n"
"Content-Type: text/plain; charset=utf-8\\n"
"""


def _text_of(path: Path) -> str:
    """A catalogue may be in any language, so an older encoding cannot be guessed from its letters."""
    data = read_bytes(path, megabytes=MAX_MEGABYTES)
    try:
        with named_encoding("utf-8"):
            return decode(data, path)
    except InputError as error:
        raise InputError(Problem("it is not Unicode text. Save it as UTF-8.", str(path))) from error


def _entries(path: Path) -> list[Message]:
    return parse_catalogue(_text_of(path), str(path)) if path.exists() else []


def _in_braces(blanks: set[str]) -> str:
    return listed(f"{{{name}}}" for name in sorted(blanks))


def _faults(entry: Message, first: Message) -> Iterator[str]:
    """`first` is the file's first translation of the same English."""
    wanted, found = blanks_in(str(entry.id)), blanks_in(str(entry.string))
    if lost := wanted - found:
        yield f"has lost {_in_braces(lost)}. Put that back, untranslated: the page fills it in."
    if invented := found - wanted:
        yield f"has {_in_braces(invented)}, which the English lacks and nothing fills in. Remove that."
    if entry.string != first.string:
        yield f"differs from the one at line {first.lineno}. Remove one of the two entries."


def _read(path: Path) -> Words:
    entries = [entry for entry in _entries(path) if is_translated(entry) and entry.id in stock_wording()]
    problems: list[Problem] = []
    first: dict[object, Message] = {}
    for entry in entries:
        for fault in _faults(entry, first.setdefault(entry.id, entry)):
            message = f"the translation of {quoted([str(entry.id)])} {fault}"
            problems.append(Problem(message, str(path), line=entry.lineno))
    if problems:
        raise InputError(*problems)
    return dict(sorted(words_of(entries).items()))


def read_catalogues(folder: StudyFolder, languages: Sequence[Language]) -> dict[Language, Words]:
    """What the study has translated or reworded, for those of its languages where there is anything."""
    return {language: words for language in languages if (words := _read(folder.catalogue(language)))}


def adopt_catalogue(folder: StudyFolder, language: Language, file: Path) -> list[str]:
    """Replace the study's catalogue, unless `file` is faulty. Returns what is still untranslated."""
    if not (words := _read(file)):
        raise InputError(Problem("it translates none of the wording, so nothing was replaced.", str(file)))
    _save(folder, language, _text_of(file))
    return untranslated(Translation.of(language, words))


def untranslated(translation: Translation) -> list[str]:
    return [english for english in stock_wording() if translation.get(english) is None]


def catalogue_notes(folder: StudyFolder, design: Design) -> Iterator[str]:
    for language, translation in design.translations.items():
        path = folder.catalogue(language)
        if missing := untranslated(translation):
            yield (
                f"{path} lacks {counted(len(missing), 'translation')}, so a page that needs one shows "
                f"English: {quoted(missing)}."
            )
        for entry in _entries(path):
            if is_translated(entry) and entry.id not in stock_wording():
                yield (
                    f"{path}, line {entry.lineno}: no page has {quoted([str(entry.id)])}, so it is unused. "
                    "Was the msgid edited? The study's own wording is translated in study.yaml."
                )


def _entry(english: str, words: str, comments: Sequence[str]) -> str:
    lines = [f"#. {line}" for comment in comments for line in comment.splitlines() if line]
    lines += [f"msgid {normalize(english, width=0)}", f"msgstr {normalize(words, width=0)}"]
    return "\n".join(["", *lines, ""])


def _with_entries(folder: StudyFolder, language: Language, entries: Sequence[str]) -> str:
    """What the file holds stays as it is, with its order and its translator's comments."""
    path = folder.catalogue(language)
    start = _text_of(path).rstrip("\n") + "\n" if path.exists() else _HEADER.format(language=language)
    return "".join([start, *entries])


def _save(folder: StudyFolder, language: Language, text: str) -> None:
    folder.locale.mkdir(exist_ok=True)
    write_atomically(folder.catalogue(language), text.encode())


def catalogue_to_translate(folder: StudyFolder, language: Language) -> str:
    """The study's catalogue, with an empty entry for all the wording that has none."""
    known, shipped = {entry.id for entry in _entries(folder.catalogue(language))}, Translation(language)
    entries = []
    for english, notes in stock_wording().items():
        if english not in known:
            words = shipped.get(english)
            default = [f"If left empty: {words}"] if words and words != english else []
            entries.append(_entry(english, "", [*notes, *default]))
    return _with_entries(folder, language, entries)


def write_catalogue(folder: StudyFolder, language: Language) -> list[str]:
    """Returns what is still untranslated."""
    _save(folder, language, catalogue_to_translate(folder, language))
    words = words_of(_entries(folder.catalogue(language)))
    return untranslated(Translation.of(language, words))


def keep_released_chinese(folder: StudyFolder, design: Design) -> None:
    """A study that listeners began under release 0.1.0 goes on with the words that they saw.

    Some stock Chinese has since been revised. Other labels would part their answers from later ones.
    """
    if "zh" not in design.settings.languages:
        return
    shown = {(text["en"], text["zh"]) for _, text in parts_of(design.settings) if isinstance(text, Text)}
    own = words_of(_entries(folder.catalogue("zh")))
    entries = [
        _entry(english, words, ["As the first listeners saw it. Empty it to use the revised wording."])
        for english, words in words_of(shipped_entries("0.1.0/zh")).items()
        if (english, words) in shown and english not in own
    ]
    if entries:
        _save(folder, "zh", _with_entries(folder, "zh", entries))
