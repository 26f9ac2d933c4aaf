import pytest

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


def test_every_holm_family_is_named_with_its_size_and_every_finding_is_shown(awkward):
    report, out, _ = awkward
    html = (out / "report.html").read_text("utf-8")
    adjusted = [table for section in report.sections for table in section.tables if "p_holm" in table.rows]
    assert html.count("Holm family: ") == len(adjusted)
    assert "Holm family: OC − OO in every speaker set and system (4 tests)." in html
    assert html.index("Of 7 listeners who began") < html.index("<table")
