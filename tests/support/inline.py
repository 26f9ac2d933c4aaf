"""Run the command in this process, for tests that cannot afford its imports each time."""

import pandas as pd
from ruamel.yaml import YAML
from typer.testing import CliRunner

from soundalike.app.cli.main import cli
from soundalike.app.study.folder import StudyFolder
from support.browser import take_study
from support.server import Server
from support.studies import NO_SCREENING


def command(*arguments, answer=""):
    """Its output and warnings. A user's mistake is raised, not printed."""
    result = CliRunner().invoke(cli, list(map(str, arguments)), input=answer, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def trials_of_one_listener(study, page):
    """Serve the study without its screening, take it in a browser, and read its export."""
    folder, yaml = StudyFolder(study), YAML()
    hurried = {"screening": NO_SCREENING, "exclusions": {"timing": "flag"}}  # The page plays sounds quickly.
    yaml.dump({**yaml.load(folder.settings), **hurried}, folder.settings)
    with Server(folder) as server:
        take_study(page, server)
    command("export", study, "--out", study.parent / "export")
    return pd.read_csv(study.parent / "export" / "trials.csv", dtype=str, keep_default_na=False)


def rows_of(study):
    return pd.read_csv(study / "stimuli.csv", dtype=str, keep_default_na=False).set_index("recording")
