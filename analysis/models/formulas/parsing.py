"""From the text of a formula to its terms. Nothing in a formula is ever run as code."""

from ....stimuli.errors import InputError
from .formula import Effects, Formula, Varying
from .tokens import FormulaWords

MAX_CHARACTERS = 2000
MAX_TERMS = 256
MAX_RANDOM_TERMS = 30


def parse_formula(text: str) -> Formula:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"The formula has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}.")
    return _Parser(text).formula()


class _Parser(FormulaWords):
    """Recursive descent with R's precedence, from the tightest: `^`, `:`, `*` and `/`, `+` and `-`."""

    def __init__(self, text: str) -> None:
        super().__init__(text)
        self.random: list[Varying] = []

    def formula(self) -> Formula:
        response = self.variable()
        self.expect("~")
        fixed = self.effects()
        if self.take("|", "||"):
            self.refuse("a random term without brackets is not supported. Write it as in y ~ (1|listener).")
        self.expect("")
        random = tuple(dict.fromkeys(self.random))
        formula = Formula(self.text.strip(), response, fixed, random, tuple(self.functions.values()))
        if twice := set(formula.columns_of(response)) & set(formula.variables):
            self.refuse(f"{min(twice)} stands on both sides of ~. Remove it from the right.")
        if len(formula.random) > MAX_RANDOM_TERMS:
            self.refuse(f"it has more than {MAX_RANDOM_TERMS} random terms.")
        return formula

    def effects(self) -> Effects:
        start = len(self.variables)
        intercept, terms = self.sum()
        seen = self.variables[start:]
        ordered = (tuple(sorted(term, key=seen.index)) for term in sorted(terms, key=len))
        return Effects(intercept, tuple(ordered))

    def sum(self) -> tuple[bool, list[frozenset[str]]]:
        intercept = True
        terms: list[frozenset[str]] = []
        sign = self.take("-") or "+"
        while sign:
            self.take("+")  # R overlooks a doubled plus, and so formulas in print have them.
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
            if token == "(":
                depth += 1
            elif token == ")":
                depth -= 1
            elif token in ("|", "||") and depth == 1:
                return True
            if depth == 0:
                break
        return False

    def random_term(self) -> None:
        with self.brackets():
            effects = self.effects()
            correlated = not self.take("||")
            if correlated:
                self.expect("|")
            groups = self.effects().terms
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
        terms = self.power()
        while self.take(":"):
            terms = self.cross(terms, self.power())
        return terms

    def power(self) -> list[frozenset[str]]:
        """`(a + b + c)^2` is the main effects and their interactions in pairs."""
        terms = base = self.atom()
        if self.take("^"):
            order = self.number()
            if order < 1 or order % 1:
                self.refuse("^ takes a whole number, as in (a + b + c)^2.")
            if len(base) == 1:
                # R drops it without a word, and the square is then missing from the model.
                self.refuse("outside I(), ^ crosses several terms. For a square, write I(x^2).")
            for _ in range(1, min(int(order), len(base))):
                terms = self.distinct(terms + self.cross(terms, base))
        return terms

    def atom(self) -> list[frozenset[str]]:
        if self.tokens[self.at] != "(":
            return [frozenset([self.variable()])]
        with self.brackets():
            intercept, terms = self.sum()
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
