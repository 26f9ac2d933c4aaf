"""Reading a formula's text word by word, and the variables in it: columns, and functions of columns."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from ....stimuli.errors import InputError
from ....stimuli.listing import listed
from .formula import NAME, quote
from .functions import FACTOR_FUNCTIONS, FUNCTIONS, SCALE, Expression

MAX_DEPTH = 20
MAX_OPERATIONS = 100
NUMBER = r"[0-9]{1,20}(?:\.[0-9]{1,20})?(?![\w.])"
TOKEN = re.compile(rf"`[^`]+`|{NAME}|[\w.]+|\|\||%\w*%|\S")
# A Chinese input method types the operators at full width.
FULL_WIDTH = dict(zip("～＋－＊：／｜（）＾", "~+-*:/|()^", strict=True))
INSTEAD = {"poly": "Write a square as x + I(x^2).", "offset": "Subtract it from a linear model's response."}


class FormulaWords:
    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = [FULL_WIDTH.get(token, token) for token in TOKEN.findall(text)] + [""]
        self.at = self.depth = self.operations = 0
        self.variables: list[str] = []
        """In the order in which they were read."""
        self.functions: dict[str, Expression] = {}

    def variable(self) -> str:
        expression = self._named()
        if expression.column is not None:
            self.variables.append(expression.column)
        elif not expression.columns:
            self.refuse(f"{expression.text} names no column.")
        elif f"`{expression.text}`" in self.tokens:
            self.refuse(f"{expression.text} is both a function and a column's name. Rename the column.")
        else:
            self.functions[expression.text] = expression
            self.variables.append(expression.text)
        return self.variables[-1]

    def _named(self) -> Expression:
        """A column, or a function with its argument."""
        token = self.tokens[self.at]
        if not re.fullmatch(rf"`[^`]+`|{NAME}", token):
            self.unexpected("a column name")
        self.at += 1
        if self.tokens[self.at] != "(":
            return Expression(quote(token.strip("`")), column=token.strip("`"))
        if token not in (known := (*FUNCTIONS, SCALE, *FACTOR_FUNCTIONS)):
            self.refuse(
                f"the function {token}() is not supported; those that are: {listed(known)}. "
                + INSTEAD.get(token, "Put its result in a column.")
            )
        with self.brackets():
            argument = self._sum()
            if self.take(","):
                self.refuse(f"{token}() with more than one argument is not supported.")
        if token in FACTOR_FUNCTIONS and argument.column is None:
            self.refuse(f"{token}() takes the name of a column, and nothing else.")
        return self._operation(f"{token}({argument.text})", token, argument)

    def _sum(self) -> Expression:
        left = self._product()
        while operator := self.take("+", "-"):
            right = self._product()
            left = self._operation(f"{left.text} {operator} {right.text}", operator, left, right)
        return left

    def _product(self) -> Expression:
        left = self._signed()
        while operator := self.take("*", "/"):
            right = self._signed()
            spaced = " * " if operator == "*" else operator
            left = self._operation(f"{left.text}{spaced}{right.text}", operator, left, right)
        return left

    def _signed(self) -> Expression:
        negative = self.take("-")
        value = self._operand()
        if self.take("^"):
            with self._deeper():
                power = self._signed()
            value = self._operation(f"{value.text}^{power.text}", "^", value, power)
        return self._operation(f"-{value.text}", "negative", value) if negative else value

    def _operand(self) -> Expression:
        token = self.tokens[self.at]
        if re.fullmatch(NUMBER, token):
            return Expression(token, number=self.number())
        if token != "(":
            return self._named()
        with self.brackets():
            inner = self._sum()
        return self._operation(f"({inner.text})", "I", inner)

    def _operation(self, text: str, operation: str, *operands: Expression) -> Expression:
        self.operations += 1
        if self.operations > MAX_OPERATIONS:
            self.refuse(f"it holds more than {MAX_OPERATIONS} calculations. Put their results in columns.")
        if any(operand.makes_factor for operand in operands):
            self.refuse(f"{text} calculates with a factor. Remove the inner function.")
        return Expression(text, operation, operands)

    def number(self) -> float:
        if not re.fullmatch(NUMBER, token := self.tokens[self.at]):
            self.unexpected("a number")
        self.at += 1
        return float(token)

    @contextmanager
    def brackets(self) -> Iterator[None]:
        self.expect("(")
        with self._deeper():
            yield
        self.expect(")")

    @contextmanager
    def _deeper(self) -> Iterator[None]:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            self.refuse(f"its brackets or powers are nested more than {MAX_DEPTH} deep.")
        yield
        self.depth -= 1

    def take(self, *wanted: str) -> str:
        """The next token if it is one of these, and otherwise nothing."""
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
            "names (in `backticks` if they have spaces or signs), 0, 1, ~ + - * : / ^ | || ( ) and functions "
            "such as log(x), as in rating ~ system + (1|listener)."
        )

    def refuse(self, problem: str) -> NoReturn:
        raise InputError(f"Formula {self.text!r}: {problem}")
