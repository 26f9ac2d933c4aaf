"""Numbers and words as a paper prints them."""

import math


def number(value: float, decimals: int = 2) -> str:
    """Fixed decimals with a true minus sign, which a value that rounds to zero goes without."""
    if math.isnan(value):
        return "–"
    return f"{value:z,.{decimals}f}".replace("-", "−").replace("inf", "∞")


def p_value(p: float) -> str:
    """Four decimals without the leading zero, and a power of ten where those would hide the digits."""
    if p < 1e-15:
        return "< 1e-15"
    return f"{p:.1e}".replace("e-0", "e-") if p < 0.001 else f"{p:.4f}".removeprefix("0")


def p_clause(p: float) -> str:
    if p > 0.999:
        return "p > .999"
    return "p < .001" if p < 0.001 else f"p = {p:.3f}".replace("0.", ".", 1)


def interval(lower: float, upper: float, decimals: int = 2) -> str:
    """With a further decimal where a limit would round to zero, and so hide its side."""
    decimals += any(limit and not round(limit, decimals) for limit in (lower, upper))
    return f"{number(lower, decimals)} to {number(upper, decimals)}"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def capital(text: str) -> str:
    """Unlike `str.capitalize`, this leaves the names further on as they are."""
    return text[:1].upper() + text[1:]
