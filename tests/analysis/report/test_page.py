import shutil
import subprocess
from dataclasses import replace

import pytest

from soundalike.analysis.report.page import page as html_of
from support.browser import DESKTOP, PHONE, violations


@pytest.mark.parametrize("options", [DESKTOP, {**PHONE, "color_scheme": "dark"}])
def test_the_page_stands_alone_fits_the_screen_and_is_accessible(awkward, new_page, options):
    _, out, _ = awkward
    page, requests = new_page(**options), []
    page.on("request", lambda request: request.url.startswith("data:") or requests.append(request.url))
    page.goto((out / "report.html").as_uri())
    assert requests == [page.url]
    assert page.locator("script, i").count() == 0
    text = page.inner_text("body")
    for typed in ("标准普通话", '<i>$a_1$ & 5%\\")', "<script>x()</script>", "Simulated rehearsal data"):
        assert typed in text
    assert (
        page.evaluate("[...document.images].map((image) => image.naturalWidth > 0)")
        == [True] * page.locator("figure").count()
    )
    assert page.evaluate("document.documentElement.scrollWidth") == options["viewport"]["width"]
    assert page.evaluate("[...document.links].every((link) => document.getElementById(link.hash.slice(1)))")
    assert violations(page) == []


def test_the_first_screen_holds_at_most_five_plain_sentences_and_one_figure(awkward, new_page):
    _, out, _ = awkward
    page = new_page(**DESKTOP)
    page.goto((out / "report.html").as_uri())
    opening = page.locator("#findings")
    assert 1 <= opening.locator("li").count() <= 5
    assert opening.locator("figure").count() == 1
    assert "logit" not in opening.inner_text()
    box = opening.bounding_box()
    assert box["y"] + box["height"] < DESKTOP["viewport"]["height"]


def test_on_a_phone_figures_keep_their_size_and_no_p_value_is_off_screen(awkward, new_page):
    _, out, _ = awkward
    page = new_page(**PHONE)
    page.goto((out / "report.html").as_uri())
    page.evaluate("document.querySelectorAll('details').forEach((fold) => (fold.open = true))")
    assert page.evaluate("[...document.images].every((image) => image.width >= image.naturalWidth)")
    edges = page.locator("td[data-heading$='p']").evaluate_all(
        "(cells) => cells.map((cell) => cell.getBoundingClientRect().right)"
    )
    assert len(edges) > 20
    assert max(edges) <= PHONE["viewport"]["width"]


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext")
def test_published_tables_and_model_details_are_folded_away_but_printed(awkward, new_page):
    _, out, _ = awkward
    page = new_page(**DESKTOP)
    page.goto((out / "report.html").as_uri())
    printed = subprocess.run(["pdftotext", "-", "-"], input=page.pdf(), capture_output=True, check=True)
    for folded in ("arXiv:2604.01562). Its tests", "Rscript refit.R similarity_concluding"):
        assert folded not in page.inner_text("body")
        assert folded in " ".join(printed.stdout.decode().split())


def test_a_models_cautions_name_it_and_stand_above_its_own_tables_only(awkward):
    report, _, _ = awkward
    (section,) = (section for section in report.sections if section.name == "similarity")
    main = replace(section.models[0], notes=())
    table = next(table for table in section.tables if table.model == main.name and not table.folded)
    other = replace(main, name="other", title="First hearings only", notes=("It did not converge.",))
    tables = (table, replace(table, name="of_other", model="other"))
    section = replace(section, models=(main, other), tables=tables, figures=())
    html = html_of(replace(report, sections=(section,)), {})
    order = [
        f"table-{table.name}",
        "one model: First hearings only",
        "It did not converge.",
        "table-of_other",
    ]
    assert sorted(order, key=html.index) == order


def test_every_holm_family_is_named_with_its_size(awkward):
    report, out, _ = awkward
    html = (out / "report.html").read_text("utf-8")
    adjusted = [table for section in report.sections for table in section.tables if "p_holm" in table.rows]
    assert html.count("Holm family: ") == len(adjusted)
    assert "Holm family: OC − OO in every speaker set and system (4 tests)." in html
