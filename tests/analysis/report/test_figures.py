import re

import numpy as np
import pandas as pd

from soundalike.analysis.report.figures import KINDS, draw
from soundalike.analysis.report.plots.series import series_of
from soundalike.analysis.results import Figure

NAMES = ["failed the headphone test twice, WWWW MMMM", "标准普通话的说话人与带口音的说话人", "x" * 90]
LABEL = "A label that is much too long for a single line of a figure that is one column wide"
LABELS_THAT_LEAVE_OR_COLLIDE = """(spacing) => {
  const svg = document.querySelector("svg"), sheet = svg.getBoundingClientRect();
  const texts = [...svg.querySelectorAll("text")];
  // Another viewer's font, some 5% wider than the one that the labels were measured in.
  for (const text of texts) text.style.letterSpacing = spacing;
  const boxes = texts.map((text) => text.getBoundingClientRect());
  const leaves = (box) => box.left < sheet.left || box.right > sheet.right
    || box.top < sheet.top - 1 || box.bottom > sheet.bottom + 1;
  const overlap = (a, b) => a !== b && Math.min(a.right, b.right) - Math.max(a.left, b.left) > 3
    && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 4;
  return texts.filter((_, at) => leaves(boxes[at]) || boxes.some((other) => overlap(boxes[at], other)))
    .map((text) => text.textContent);
}"""


def example(kind, names):
    """Data that any kind can draw, on a scale with no upper end, as error rates have."""
    if kind in ("confusion", "pairwise"):
        verdicts = np.sign(np.subtract.outer(range(len(names)), range(len(names))))
        data = pd.DataFrame(verdicts if kind == "pairwise" else verdicts + 2, names, names)
    else:
        values = np.linspace(-0.002, 0.003, len(names)) if kind != "bars" else np.arange(len(names)) + 1
        data = pd.DataFrame({"row": names, "text": "1,200 (−300)", "group": "abcdefg", "part": LABEL[:30]})
        data = data.assign(listener="L1", series=NAMES[0], share=1, predicted=1, panel=LABEL)
        data = data.assign(**dict.fromkeys(["value", "x", "y", "estimate", "lower", "upper"], values))
    if kind == "listener_means":
        data = pd.concat([data.assign(speaker_set=name, system="alder wood") for name in names[:2]])
        data["listener"] = data["row"]
    return Figure(kind, "", kind, data, LABEL, LABEL, limits=(0, np.inf))


MANY = [(kind, [f"T{n}" for n in range(count)]) for kind in ("ranking", "pairwise") for count in (33, 120)]


def test_no_label_is_clipped_or_covered_even_in_a_wider_font(new_page):
    page = new_page()
    for kind, names in [*((kind, NAMES) for kind in KINDS), *MANY]:
        svg = draw(example(kind, names), (), rehearsal=True).svg.decode()
        page.set_content(svg[svg.index("<svg") :])
        assert page.evaluate(LABELS_THAT_LEAVE_OR_COLLIDE, "0.03em") == [], (kind, len(names))
        # 252 points are 336 pixels, so 8.5 points stay over 11 pixels on a 360 pixel phone.
        assert 'width="252pt"' in svg
        assert set(re.findall(r"font-size: ([\d.]+)px", svg)) == {"8.5"}


def test_each_series_has_its_own_baseline_under_one_name():
    data = pd.DataFrame({"x": [0.5, 1, 0.5, 1], "series": list("aabb"), "baseline": [0.1, 0.1, 0.2, 0.2]})
    data = data.assign(estimate=0.5, lower=np.nan, upper=np.nan, baseline_label="base model")
    svg = draw(Figure("f", "", "intervals", data), (), rehearsal=False).svg.decode()
    assert len(set(re.findall(r"stroke-dasharray[^#]*(#\w+)", svg))) == 3  # two series, and the key
    assert svg.count(">base model<") == 1


def test_a_character_that_no_font_has_is_reported():
    data = pd.DataFrame({"row": ["a\U00018b00"], "value": [1], "text": ["1"]})
    assert draw(Figure("f", "", "bars", data), (), rehearsal=False).missing == "\U00018b00"


def test_a_speaker_set_keeps_its_colour_and_lends_it_to_nothing_else():
    sets = ("accented", "standard")
    both = series_of(pd.DataFrame({"speaker_set": sets}), sets)
    assert series_of(pd.DataFrame({"speaker_set": ["standard"]}), sets) == both[1:]
    (encoder,) = series_of(pd.DataFrame({"series": ["ecapa"]}), sets)
    assert encoder.colour not in {one.colour for one in both}
