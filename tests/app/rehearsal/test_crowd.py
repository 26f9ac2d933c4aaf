"""Simulated listeners who go straight to the database. tests/app/web covers those who use HTTP."""

import pandas as pd

from soundalike.app.exchange.export import collect
from soundalike.app.rehearsal.crowd import simulate
from support.studies import NO_SCREENING, tone_study


def test_the_export_holds_the_ratings_given_and_leavers_stop_among_the_trials(tmp_path):
    folder = tone_study(tmp_path, design={"speakers": 6})
    crowd = simulate(folder.root, 20)
    dataset = collect(folder)
    given = [v for one in crowd for (_, name), v in one.given.items() if name == "similarity"]
    saved = dataset.trials.query("question == 'similarity'")["rating"]
    assert sorted(saved) == sorted(map(int, given))
    leavers = dataset.listeners.query("reasons == 'incomplete'")
    assert len(leavers) == 2
    assert leavers["headphone_test_passed"].tolist() == [True, True]
    assert not dataset.listeners["flags"].str.contains("shared_address").iloc[:5].any()


def test_simulated_accent_strength_rises_along_a_sweep(tmp_path):
    systems = {"a": 0.5, "b": 0, "c": 1, "d": 0.25}
    block = {"present": "recordings", "only": {"system": [*systems]}, "questions": ["accent_strength"]}
    design = {"speakers": 8, "systems": tuple(systems)}
    folder = tone_study(tmp_path, design=design, screening=NO_SCREENING, blocks=[block])
    table = pd.read_csv(folder.stimuli)
    table.assign(alpha=table["system"].map(systems)).to_csv(folder.stimuli, index=False)
    simulate(folder.root, 12)
    means = collect(folder).trials.groupby("system")["rating"].mean()
    assert means.sort_values().index.tolist() == ["b", "d", "a", "c"]
