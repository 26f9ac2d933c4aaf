"""Free text, which is listed and not analysed."""

import pandas as pd

from ..inference.answers import present
from ..report.wording import capital, counted
from ..results import Options, Question, Section, Table


def list_comments(answers: pd.DataFrame, question: Question, options: Options) -> Section:
    rows = answers[present(answers, "listener", "stimulus", "source", "response")]
    caption = f"{counted(len(rows), 'comment')} by the retained listeners, as typed."
    return Section(question.name, capital(question.label), tables=(Table("comments", caption, rows),))
