"""A study that listeners began under a released version goes on with the words that they saw."""

import pytest

from soundalike.app.workspace.serving import open_for_listeners
from soundalike.app.workspace.study import load_checked
from support.inline import command


@pytest.mark.parametrize("study", ["SQLite folder", "backup"], indirect=True)
@pytest.mark.parametrize("is_exported_first", [False, True])
def test_revised_stock_wording_makes_no_new_version(study, is_exported_first, tmp_path):
    asked = []
    if is_exported_first:
        command("export", study.root, "--out", tmp_path / "export")
    with open_for_listeners(load_checked(study.root), asked.append) as store, store.read() as transaction:
        assert (transaction.latest_version(), asked) == (2, [])
    similarity = load_checked(study.root).design.blocks["pairs"].questions[1]
    assert similarity.scale("zh")[1:3] == ["略微相似", "中等相似"]
