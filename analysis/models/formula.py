"""lme4-style formulas, parsed into plain data. Nothing in a formula is ever evaluated."""

import re
from dataclasses import dataclass
from typing import NoReturn

from ...stimuli.errors import InputError

MAX_CHARACTERS = 2000
MAX_DEPTH = 20
MAX_TERMS = 256
MAX_RANDOM_TERMS = 30

NAME = r"[^\W\d][\w.]*"
TOKEN = re.compile(rf"`[^`]+`|{NAME}|[\w.]+|\|\||\S")
# A Chinese input method types the operators at full width.
FULL_WIDTH = dict(zip("～＋－＊：／｜（）", "~+-*:/|()", strict=True))

Term = tuple[str, ...]
"""The columns of a main effect or an interaction."""


@dataclass(frozen=True)
class Effects:
    intercept: bool
    terms: tuple[Term, ...]

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for term in self.terms for name in term))


@dataclass(frozen=True)
class Varying:
    """`(effects | group)`, or with `||` if the effects are not `correlated`."""

    effects: Effects
    group: Term
    correlated: bool = True

    @property
    def name(self) -> str:
        return ":".join(self.group)


@dataclass(frozen=True)
class Formula:
    text: str
    response: str
    fixed: Effects
    random: tuple[Varying, ...]

    @property
    def predictors(self) -> tuple[str, ...]:
        """Columns with an effect, fixed or random, as opposed to those that only group rows."""
        slopes = (name for part in self.random for name in part.effects.variables)
        return tuple(dict.fromkeys((*self.fixed.variables, *slopes)))

    @property
    def variables(self) -> tuple[str, ...]:
        """Every column to the right of `~`."""
        groups = (name for part in self.random for name in part.group)
        return tuple(dict.fromkeys((*self.predictors, *groups)))


def quote(name: str) -> str:
    """A column's name as a formula must spell it."""
    return name if re.fullmatch(NAME, name) else f"`{name}`"


def parse_formula(text: str) -> Formula:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"The formula has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}.")
    return _Parser(text).formula()


class _Parser:
    """Recursive descent with R's precedence: `:` binds tightest, then `*` and `/`, then `+` and `-`."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = [FULL_WIDTH.get(token, token) for token in TOKEN.findall(text)] + [""]
        self.at = 0
        self.depth = 0
        self.random: list[Varying] = []

    def formula(self) -> Formula:
        response = self.name()
        self.expect("~")
        fixed = self.effects()
        self.expect("")
        formula = Formula(self.text.strip(), response, fixed, tuple(dict.fromkeys(self.random)))
        if response in formula.variables:
            self.refuse(f"{response} stands on both sides of ~. Remove it from the right.")
        if len(formula.random) > MAX_RANDOM_TERMS:
            self.refuse(f"it has more than {MAX_RANDOM_TERMS} random terms.")
        return formula

    def effects(self) -> Effects:
        start = self.at
        intercept, terms = self.sum()
        seen = [token.strip("`") for token in self.tokens[start : self.at]]
        ordered = (tuple(sorted(term, key=seen.index)) for term in sorted(terms, key=len))
        return Effects(intercept, tuple(ordered))

    def sum(self) -> tuple[bool, list[frozenset[str]]]:
        intercept = True
        terms: list[frozenset[str]] = []
        sign = self.take("-") or "+"
        while sign:
            if constant := self.take("0", "1"):
                intercept = (constant == "1") == (sign == "+")
            elif sign == "-":
                removed = self.product()
                terms = [term for term in terms if term not in removed]
            elif self.opens_random_term():
                self.random_term()
            else:
                terms = self.distinct(terms + self.product())
            sign = self.take("+", "-")
        return intercept, terms

    def opens_random_term(self) -> bool:
        if self.depth or self.tokens[self.at] != "(":
            return False
        depth = 0
        for token in self.tokens[self.at :]:
            depth += (token == "(") - (token == ")")
            if depth == 0 or (depth == 1 and token in ("|", "||")):
                break
        return depth == 1 and token != ""

    def random_term(self) -> None:
        self.expect("(")
        self.depth += 1
        effects = self.effects()
        correlated = not self.take("||")
        if correlated:
            self.expect("|")
        groups = self.effects().terms
        self.expect(")")
        self.depth -= 1
        if not groups or not (effects.intercept or effects.terms):
            self.refuse("a random term needs an effect and a group, as in (1|listener).")
        self.random += [Varying(effects, group, correlated) for group in groups]

    def product(self) -> list[frozenset[str]]:
        terms = self.interaction()
        while operator := self.take("*", "/"):
            right = self.interaction()
            if operator == "*":
                terms = self.distinct(terms + right + self.cross(terms, right))
            else:
                terms = self.distinct(terms + self.cross([frozenset().union(*terms)], right))
        return terms

    def interaction(self) -> list[frozenset[str]]:
        terms = self.atom()
        while self.take(":"):
            terms = self.cross(terms, self.atom())
        return terms

    def atom(self) -> list[frozenset[str]]:
        if not self.take("("):
            return [frozenset([self.name()])]
        self.depth += 1
        if self.depth > MAX_DEPTH:
            self.refuse(f"its brackets are nested more than {MAX_DEPTH} deep.")
        intercept, terms = self.sum()
        self.expect(")")
        self.depth -= 1
        if not intercept or not terms:
            self.refuse("0 and 1 belong outside brackets, as in y ~ 0 + (a + b).")
        return terms

    def cross(self, left: list[frozenset[str]], right: list[frozenset[str]]) -> list[frozenset[str]]:
        return self.distinct([a | b for a in left for b in right])

    def distinct(self, terms: list[frozenset[str]]) -> list[frozenset[str]]:
        terms = list(dict.fromkeys(terms))
        if len(terms) > MAX_TERMS:
            self.refuse(f"it expands to more than {MAX_TERMS} terms. Use fewer interactions.")
        return terms

    def name(self) -> str:
        token = self.tokens[self.at]
        if not re.fullmatch(rf"`[^`]+`|{NAME}", token):
            self.unexpected("a column name")
        self.at += 1
        if self.tokens[self.at] == "(":
            self.refuse(f"{token}(...) is a function, and formulas run none. Put its result in a column.")
        return token.strip("`")

    def take(self, *wanted: str) -> str:
        token = self.tokens[self.at]
        if token not in wanted:
            return ""
        self.at += 1
        return token

    def expect(self, token: str) -> None:
        if self.tokens[self.at] != token:
            self.unexpected(token or "an operator")
        self.at += 1

    def unexpected(self, wanted: str) -> NoReturn:
        token = self.tokens[self.at]
        self.refuse(
            f"expected {wanted} but found {repr(token) if token else 'the end'}. A formula holds column "
            "names (in `backticks` if they have spaces or signs), 0, 1 and ~ + - * : / | ( ), "
            "as in rating ~ system + (1|listener)."
        )

    def refuse(self, problem: str) -> NoReturn:
        raise InputError(f"Formula {self.text!r}: {problem}")
