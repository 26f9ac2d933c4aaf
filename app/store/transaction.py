"""What every query is given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar, cast

from sqlalchemy import ClauseElement, Connection, CursorResult, Executable, Row, func, select
from sqlalchemy.dialects import registry
from sqlalchemy.exc import DBAPIError

from ..study.design import Design
from .tables import designs

AnyRow = Row[*tuple[Any, ...]]
Record = TypeVar("Record")
Parameters = Mapping[str, Any] | Sequence[Mapping[str, Any]]
_NEWEST_DESIGN = select(func.max(designs.c.version))
_LATEST_VERSION = _NEWEST_DESIGN.where(designs.c.version > 0)
"""Drafts that were previewed have versions below 0."""
_NAMED_PARAMETERS = {"sqlite.pysqlite": "named", "postgresql.psycopg": "pyformat"}


@cache
def _sql(statement: ClauseElement, driver: str) -> str:
    dialect = registry.load(driver)(paramstyle=_NAMED_PARAMETERS[driver])
    return str(statement.compile(dialect=dialect))


@dataclass(frozen=True)
class Transaction:
    connection: Connection
    now: float
    _designs: dict[int, Design]
    """Shared between transactions: a stored design never changes."""

    def execute(
        self, statement: Executable, parameters: Parameters | None = None
    ) -> CursorResult[*tuple[Any, ...]]:
        return self.connection.execute(statement, parameters)

    def directly(self, statement: ClauseElement, parameters: Parameters) -> Sequence[Sequence[Any]]:
        """Like `execute` without SQLAlchemy's overhead, for the constant statements that save answers.

        The driver gets `parameters` as they are, so they must hold every value, and none may need converting.
        Rows come back as plain tuples, in which SQLite's booleans are 0 and 1.
        """
        dialect = self.connection.dialect
        sql = _sql(statement, f"{dialect.name}.{dialect.driver}")
        cursor = self.connection.connection.cursor()
        try:
            if isinstance(parameters, Mapping):
                cursor.execute(sql, parameters)
            else:
                cursor.executemany(sql, parameters)
            return cursor.fetchall() if cursor.description else ()
        except dialect.loaded_dbapi.Error as error:
            raise DBAPIError(sql, None, error) from error
        finally:
            cursor.close()

    def rows(
        self, shape: type[Record], statement: Executable, parameters: Parameters | None = None
    ) -> Sequence[Record]:
        """The result of a query whose columns are the fields of `shape`.

        The rows have its attributes, but are not built as instances: that would cost more than the query.
        """
        return cast(Sequence[Record], self.execute(statement, parameters).all())

    def first(
        self, shape: type[Record], statement: Executable, parameters: Parameters | None = None
    ) -> Record | None:
        """Like `rows`, for a query that finds one row or none."""
        return cast(Record | None, self.execute(statement, parameters).first())

    def design(self, version: int) -> Design:
        if version not in self._designs:
            snapshot = self.execute(select(designs.c.snapshot).where(designs.c.version == version))
            self._designs[version] = Design.model_validate_json(snapshot.scalar_one())
        return self._designs[version]

    def latest_version(self) -> int | None:
        """None until the study has been served."""
        version: int | None = self.execute(_LATEST_VERSION).scalar()
        return version

    def latest_design(self) -> Design:
        """New listeners get this design, and its exclusion rules and recruitment apply to everyone."""
        return self.design(self.execute(_NEWEST_DESIGN).scalar_one())
