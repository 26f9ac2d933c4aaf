"""The docs name every command and setting, and their examples work."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest
from pydantic import BaseModel
from typer.main import get_command

from soundalike.analysis.listeners.rules import RULES
from soundalike.app.cli.main import cli
from soundalike.app.exchange.formats.yaml_files import parse_yaml
from soundalike.app.exchange.importing.mapping import ImportMapping
from soundalike.app.study.folder import StudyFolder
from soundalike.app.study.questions import TYPES
from soundalike.app.study.settings import Settings
from soundalike.app.study.wording import Text
from support.command import run
from support.server import Server
from support.studies import NO_SCREENING, tone_study, tone_table

ROOT = Path(__file__).parents[1]
PAGES = {path.stem: path.read_text("utf-8") for path in (ROOT / "README.md", *(ROOT / "docs").glob("*.md"))}


def examples(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page], re.DOTALL | re.MULTILINE)


def shell_commands(page):
    lines = "".join(examples(page, "sh")).replace("\\\n", " ").splitlines()
    return [words[1:] for line in lines if (words := shlex.split(line, comments=True))[:1] == ["soundalike"]]


def commands(group=None):
    for name, command in (group or get_command(cli)).commands.items():
        if hasattr(command, "commands"):
            yield from ((f"{name} {inner}", leaf) for inner, leaf in commands(command))
        else:
            yield name, command


COMMANDS = dict(commands())


def keys(annotation):
    if isinstance(annotation, type) and issubclass(annotation, BaseModel) and annotation is not Text:
        for name, field in annotation.model_fields.items():
            yield field.alias or name
            yield from keys(field.annotation)
    for part in get_args(annotation):
        yield from keys(part)


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_has_an_example_and_all_its_options_are_documented(name):
    command = COMMANDS[name]
    assert f"soundalike {name}" in f"{command.help} {command.epilog}"
    text = "".join(page for page in PAGES.values() if re.search(rf"(soundalike |`){name}\b", page))
    options = [option for parameter in command.params for option in parameter.opts if option.startswith("--")]
    assert text
    assert [option for option in options if not re.search(rf"{option}(?![\w-])", text)] == []


def test_every_setting_question_type_and_rule_is_documented():
    study = {*keys(Settings), *TYPES, *(key for kind in TYPES.values() for key in keys(kind))}
    study |= {rule.name for rule in RULES}
    for names, text in (
        (study, PAGES["study-yaml"] + PAGES["exclusions"]),
        ({*keys(ImportMapping)}, PAGES["importing"] + PAGES["exclusions"]),
    ):
        in_code = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", text))))
        in_code |= set(re.findall(r"(\w+):", "".join(re.findall(r"```yaml(.*?)```", text, re.DOTALL))))
        assert names - in_code == set()


@pytest.mark.parametrize(
    "page", [page for page in PAGES if examples(page, "python") and page != "architecture"]
)
def test_python_examples_run(page, tmp_path):
    code = "\n".join(examples(page, "python"))
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", ["study-yaml", "exclusions", "tests"])
def test_settings_examples_are_valid(page):
    (example,) = examples(page, "yaml")
    assert parse_yaml(example, Settings, name=page).blocks


@pytest.mark.parametrize("page", [page for page in PAGES if shell_commands(page)])
def test_command_examples_are_understood(page):
    for words in shell_commands(page):
        name = next(name for name in COMMANDS if words[: len(name.split())] == name.split())
        assert COMMANDS[name].make_context(name, words[len(name.split()) :]).params


def test_the_commands_for_running_a_study_work_as_written(tmp_path):
    table = tone_table(tmp_path / "tones", speakers=6)
    files = table["speaker_set"].str.cat(table[["speaker", "system", "item"]], sep="/") + ".wav"
    for source, file in zip(table["file"], files, strict=True):
        (tmp_path / "recordings" / file).parent.mkdir(parents=True)
        shutil.copy(source, tmp_path / "recordings" / file)
    table.assign(file=files).to_csv(tmp_path / "recordings" / "stimuli.csv", index=False)
    for words in shell_commands("running"):
        if words[0] == "serve":
            with Server(StudyFolder(tmp_path / words[1])):
                continue
        # Nobody has taken the real study, so there is nothing in it to analyse.
        run(*words, cwd=tmp_path, ok=words[:2] != ["analyze", "my-study"])
    assert (tmp_path / "answers" / "listeners.csv").exists()
    assert (tmp_path / "trial-results" / "report.html").exists()


def test_a_question_type_takes_one_file_and_one_template(tmp_path):
    package = tmp_path / "soundalike"
    for top in ("app", "analysis", "stimuli", "templates", "static"):
        shutil.copytree(ROOT / top, package / top)
    for path, code in re.findall(
        r"^`(\S+)`:\n\n```\w+\n(.*?)^```", PAGES["architecture"], re.DOTALL | re.MULTILINE
    ):
        (package / path).write_text(code, "utf-8")
    blocks = [{"present": "recordings", "questions": ["speaker_age"]}]
    folder = tone_study(tmp_path, design={"speakers": 6}, blocks=blocks, screening=NO_SCREENING)
    # From this directory the copy is the package that Python finds.
    run("simulate", folder.root, "--listeners", 12, cwd=tmp_path)
    assert "speaker age" in run("analyze", folder.root, "--out", "results", cwd=tmp_path).stdout.lower()


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    for page, text in PAGES.items():
        for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", text):
            assert (ROOT / ("" if page == "README" else "docs") / link).exists(), (page, link)
    assert {page for page in PAGES if f"docs/{page}.md" not in PAGES["README"]} == {"README"}


@pytest.mark.parametrize("page", PAGES)
def test_command_examples_can_be_pasted_into_cmd_exe_and_zsh(page):
    """cmd.exe knows no single quote, `export` or backslash to go on. Both pass `# words` to the command."""
    lines = [line for line in "".join(examples(page, "sh")).splitlines() if not line.startswith("#")]
    assert [line for line in lines if re.search(r"'|\\$|^export |^\w+=| #", line)] == []
