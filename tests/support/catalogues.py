"""A study's own catalogues, filled in as a translator's editor would."""

from babel.messages.pofile import read_po, write_po

from support.inline import command


def translate(folder, language, words):
    """`words` gives the translation of each English wording, or None to leave it as it is."""
    command("translate", folder.root, language)
    with folder.catalogue(language).open("rb") as file:
        catalogue = read_po(file, abort_invalid=True)
    for message in catalogue:
        if message.id:
            message.string = words(message.id) or message.string
    with folder.catalogue(language).open("wb") as file:
        write_po(file, catalogue)
