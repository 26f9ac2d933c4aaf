"""One page of a long list."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any, Generic, TypeVar

from sqlalchemy import Row, Select, func, select

from ..transaction import Transaction

PAGE_ROWS = 50
T = TypeVar("T")


@dataclass(frozen=True)
class Page(Generic[T]):
    rows: Sequence[T]
    number: int
    pages: int
    total: int


def _place(total: int, wanted: int) -> tuple[int, int]:
    """The nearest page that exists, and the number of pages."""
    pages = max(1, ceil(total / PAGE_ROWS))
    return min(max(1, wanted), pages), pages


def page_of_list(rows: Sequence[T], wanted: int) -> Page[T]:
    number, pages = _place(len(rows), wanted)
    return Page(rows[(number - 1) * PAGE_ROWS : number * PAGE_ROWS], number, pages, len(rows))


def page_of_query(transaction: Transaction, query: Select[Any], wanted: int) -> Page[Row[Any]]:
    counting = select(func.count()).select_from(query.order_by(None).subquery())
    total = transaction.execute(counting).scalar_one()
    number, pages = _place(total, wanted)
    rows = transaction.execute(query.limit(PAGE_ROWS).offset((number - 1) * PAGE_ROWS)).all()
    return Page(rows, number, pages, total)
