import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from soundalike.analysis.models import bootstrap, clmm, lmm
from soundalike.stimuli.errors import InputError


def test_the_statistics_follow_students_t_where_that_is_exact(study):
    fit = lmm(study[study.listener == 0].query("system == 'A' and speaker % 2 == 0"), "score ~ speaker_set")
    refits = bootstrap(fit, 999, workers=1)
    contrast = fit.means("speaker_set").contrast("speaker_set")
    assert stats.kstest(contrast.bootstrap_statistics(refits)[:, 0], stats.t(4).cdf).pvalue > 0.01
    exact, drawn = contrast.table().iloc[0], contrast.table(bootstrap=refits).iloc[0]
    assert drawn.p == pytest.approx(exact.p, abs=0.04)
    assert drawn.upper - drawn.lower == pytest.approx(exact.upper - exact.lower, rel=0.12)


def test_with_few_speakers_the_statistics_spread_wider_than_wald_assumes(study):
    fit = clmm(study[study.speaker % 2 == 0], "rating ~ speaker_set + (1|listener) + (1|speaker)")
    refits = bootstrap(fit, 199, workers=1)
    assert refits.failed == 0
    assert fit.effects.bootstrap_statistics(refits).std() > 1.25


SCRIPT = """
import sys, pandas
from soundalike.analysis.models import bootstrap, clmm
fit = clmm(pandas.read_pickle(sys.argv[1]), "rating ~ system + (1|listener)")
fit.effects.table(bootstrap=bootstrap(fit, 45, seed=7, workers=2)).to_pickle(sys.argv[1])
"""


def test_a_plain_script_on_two_cores_gets_the_result_of_one_core(study, tmp_path):
    fit, steps = clmm(study, "rating ~ system + (1|listener)"), []
    table = fit.effects.table(
        bootstrap=bootstrap(fit, 45, seed=7, workers=1, progress=lambda *step: steps.append(step))
    )
    study.to_pickle(tmp_path / "table")
    (tmp_path / "script.py").write_text(SCRIPT)
    subprocess.run([sys.executable, tmp_path / "script.py", tmp_path / "table"], check=True, timeout=120)
    pd.testing.assert_frame_equal(pd.read_pickle(tmp_path / "table"), table, rtol=1e-9)
    assert (steps[0], steps[-1]) == ((0, 45), (45, 45))
    assert not table.equals(fit.effects.table(bootstrap=bootstrap(fit, 45, seed=8, workers=1)))


def test_refits_that_fail_or_lose_a_contrast_are_counted():
    fit = clmm(pd.DataFrame({"group": list("aaaabbbb"), "y": [1, 0, 0, 0, 1, 0, 0, 0]}), "y ~ group")
    refits = bootstrap(fit, 200, workers=1)
    assert refits.failed == pytest.approx(200 * 0.75**8, abs=12)
    mixed = 1 - 0.75**4 - 0.25**4
    assert fit.effects.table(bootstrap=refits).refits[0] == pytest.approx(200 * mixed**2, abs=20)


def test_a_draw_without_a_rare_category_still_serves_contrasts(study):
    fit = clmm(study.assign(rating=np.where(study.index == 0, 0, study.rating)), "rating ~ system")
    refits = bootstrap(fit, 30, workers=1)
    assert list(fit.effects.table(bootstrap=refits).refits) == [30, 30]
    assert (fit.means("system").table(bootstrap=refits).refits < 30).all()


def test_a_bootstrap_serves_only_its_own_fit(study):
    refits = bootstrap(lmm(study, "score ~ system"), 5)
    with pytest.raises(InputError, match="another fit"):
        lmm(study, "rating ~ system").effects.table(bootstrap=refits)


def test_no_test_rests_on_a_selection_of_the_refits():
    """With one "no" among 12 answers, a third of the samples have none, and no estimate for that system."""
    data = pd.DataFrame({"system": list("A" * 60 + "B" * 60 + "C" * 12), "yes": [0, 1] * 61 + [1] * 10})
    fit = clmm(data, "yes ~ system")
    table = fit.effects.table(bootstrap=bootstrap(fit, 20))
    assert (list(table.refits < 18), list(table.estimable)) == ([False, True], [True, True])
    assert table[["p", "lower", "upper"]].isna().to_numpy().tolist() == [[False] * 3, [True] * 3]


def test_a_bootstrap_of_which_most_refits_failed_gives_no_test(study):
    fit = lmm(study, "score ~ system")
    whole = bootstrap(fit, 20)
    few = replace(whole, failed=15, refits=whole.refits[:5])
    assert (whole.usable, few.usable) == (True, False)
    assert fit.effects.table(bootstrap=few).p.isna().all()
