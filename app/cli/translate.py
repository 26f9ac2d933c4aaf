from typing import Annotated

from typer import Argument

from ...stimuli.file_names import as_typed
from .arguments import StudyPath


def command(
    folder: StudyPath,
    code: Annotated[str, Argument(metavar="LANGUAGE", help="Its code, such as ar, de or pt-BR.")],
) -> None:
    """Write out the wording of the listeners' pages, to translate or reword. What is translated is kept.

    Example: soundalike translate my-study ar
    """
    from ..exchange.formats.yaml_files import read_yaml
    from ..study.folder import StudyFolder
    from ..study.languages import language_code
    from ..study.settings import Settings
    from ..workspace.translating import write_catalogue

    study = StudyFolder.existing(folder)
    language = language_code(code)
    offered = read_yaml(study.settings, Settings).languages
    if missing := write_catalogue(study, language):
        print(f"Entries to translate in {study.catalogue(language)}: {len(missing)}.")
    else:
        print(f"Nothing needs translating. To reword something, fill in {study.catalogue(language)}.")
    if language not in offered:
        print(f"To offer the language, add {language} to `languages` in {study.settings}.")
    print(f"Afterwards, run: soundalike check {as_typed(folder)}")
