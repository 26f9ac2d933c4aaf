"""What is asked and tested before the first trial."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from .languages import name_in, shipped_for, written_form
from .model import Model
from .questions import AnyQuestion
from .questions.choice import Choice, Option
from .wording import Language, Text, stock

HeadphoneTest = Literal["huggins", "antiphase"]
QUESTIONS_PER_PAGE = 50
HEADPHONE_QUESTIONS = 6
PASS_MARKS = {"huggins": 6, "antiphase": 5}


class Criterion(Choice):
    """A question that only some answers pass."""

    accept: tuple[str, ...] = Field(default=("yes",), min_length=1)

    @model_validator(mode="after")
    def _accepts_its_own_options(self) -> Self:
        if not set(self.accept) <= set(self.values):
            raise ValueError(f"`accept` may hold only this question's options: {', '.join(self.values)}")
        return self


ELIGIBILITY = (
    Criterion(name="adult", prompt=stock("Are you 18 or older?")),
    Criterion(name="native_language", prompt=stock("Is {language} your native language?")),
    Criterion(name="daily_language", prompt=stock("Is {language} the language that you use most each day?")),
    Criterion(name="normal_hearing", prompt=stock("Is your hearing normal?")),
    Criterion(
        name="disorder", prompt=stock("Have you ever had a speech or hearing disorder?"), accept=("no",)
    ),
)
STOCK_CRITERIA = {
    criterion.name: criterion
    for criterion in (
        *ELIGIBILITY,
        Criterion(name="fluent", prompt=stock("Do you speak {language} fluently?")),
    )
}
DEMOGRAPHICS = (
    Choice(
        name="age_group",
        prompt=stock("How old are you?"),
        options=(
            Option(value="18-38", label=stock("18–38")),
            Option(value="39-59", label=stock("39–59")),
            Option(value="60+", label=stock("60 or older")),
        ),
    ),
    Choice(
        name="gender",
        prompt=stock("What is your gender?"),
        options=(
            Option(value="female", label=stock("Female")),
            Option(value="male", label=stock("Male")),
            Option(value="other", label=stock("Another gender")),
            Option(value="undisclosed", label=stock("I prefer not to say")),
        ),
    ),
)
HEADPHONES = Criterion(name="headphones", prompt=stock("Are you wearing headphones or earphones now?"))
SPOKEN_LANGUAGES = {
    "en": Text({"en": "English", "zh-Hant": "英語"}),
    "zh": Text({"en": "Mandarin Chinese", "zh": "普通话", "zh-Hant": "華語", "es": "chino mandarín"}),
}
"""The usual names of languages come from Babel. These say better what a listener speaks."""


def spoken_language(languages: Sequence[Language]) -> Text:
    """The name of the first of a study's languages, in each of them."""
    first, _ = written_form(languages[0])
    better = SPOKEN_LANGUAGES[first].root if first in SPOKEN_LANGUAGES else {}
    return Text(
        {code: better.get(shipped_for(code) or code) or name_in(first, code) for code in ("en", *languages)}
    )


def _stock_if_named(given: object) -> object:
    if not isinstance(given, str):
        return given
    if given not in STOCK_CRITERIA:
        raise ValueError(f"the stock criteria are {', '.join(STOCK_CRITERIA)}. Any other needs a `prompt`")
    return STOCK_CRITERIA[given]


AnyCriterion = Annotated[Criterion, BeforeValidator(_stock_if_named)]
"""A criterion in full, or the name of a stock one."""


class Screening(Model):
    language: Text | None = None
    """Stands for `{language}` in the criteria. By default, the study's first language."""
    eligibility: tuple[AnyCriterion, ...] = Field(default=ELIGIBILITY, max_length=QUESTIONS_PER_PAGE)
    demographics: tuple[AnyQuestion, ...] = Field(default=DEMOGRAPHICS, max_length=QUESTIONS_PER_PAGE)
    headphones: Criterion | None = HEADPHONES
    headphone_tests: tuple[HeadphoneTest, ...] = ("huggins",)
    attempts: int = Field(default=2, ge=1, le=5)
