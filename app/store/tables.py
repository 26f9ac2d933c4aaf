"""The study's tables. Times are seconds since 1970, UTC."""

from sqlalchemy import JSON, Double, Index, String
from sqlmodel import Field, SQLModel

from ..study.wording import Language

WHOLE_STEP = -1
"""The slot of an answer that is not about one recording."""
_CLUSTERED = {"sqlite_with_rowid": False}


class StudyRow(SQLModel, table=True):
    __tablename__ = "study"

    id: str = Field(primary_key=True)
    """Derived from the folder's secret, so that two studies cannot share a database."""
    rehearsal: bool
    state: str = "open"
    """`open`, `paused` (no new listeners) or `closed` (no further trials either)."""


class DesignRow(SQLModel, table=True):
    __tablename__ = "design"

    version: int = Field(primary_key=True)
    created_at: float = Field(sa_type=Double)
    snapshot: str


class InvitationRow(SQLModel, table=True):
    __tablename__ = "invitation"

    token: str = Field(primary_key=True)
    label: str = ""
    created_at: float = Field(sa_type=Double)


class Listener(SQLModel):
    """One attempt at the study."""

    id: int = Field(default=None, primary_key=True)
    design_version: int = Field(foreign_key="design.version")
    preview: bool = False
    language: Language = Field(sa_type=String)
    joined_at: float = Field(sa_type=Double)
    """Also the time of consent, to the text that this design version has in this language."""
    seen_at: float = Field(sa_type=Double)
    position: int = 0
    """Of the first step that is not answered."""
    faults: int = 0
    """Steps with a playback fault."""

    recruiter_id: str | None = Field(default=None, index=True)
    id_hash: str | None = Field(default=None, index=True)
    """A keyed hash of `recruiter_id`. It outlasts an erasure, so that the id cannot take part twice."""
    session_id: str | None = None
    """Prolific's id of the submission to pay."""
    earlier_sessions: list[str] = Field(default_factory=list, sa_type=JSON)
    """The submissions that they abandoned during this attempt."""
    invitation: str | None = Field(default=None, foreign_key="invitation.token", unique=True)
    browser: str = Field(index=True)
    """A keyed hash of the cookie. `address` and `signature` (address and device) are keyed hashes too."""
    address: str | None = None
    signature: str | None = None
    device: str | None = None
    visit: str | None = None
    """Names the consent page that began the attempt, so that sending it twice makes one attempt."""
    timed: bool = False
    """Whether the server's clock judges the run. Not for simulated listeners, nor for 0.1.0's attempts."""
    duplicates: dict[str, int] = Field(default_factory=dict, sa_type=JSON)
    """The earlier listener with the same `id`, `browser`, `demographics`, `address` or `device`, or whose
    attempt from this browser was `screened_out`."""

    finished_at: float | None = Field(default=None, sa_type=Double)
    screened_out: bool = False
    """By the rules as they stand now."""
    sent_away_at: int | None = None
    """The `position` at which they were last told that they were screened out."""
    erased: bool = False
    decision: bool | None = None
    """Included or excluded by hand."""
    forgiven: str = ""
    """The rules that an inclusion set aside."""

    # The rest is a cache of what the rules compute from the stored steps and answers.
    included: bool = False
    reasons: str = "incomplete"
    flags: str = ""
    fast_run: bool = False
    high_anchors: int | None = None
    """How many mid anchors they scored too high. None until `anchor_count` holds their scores."""
    counted: str | None = None
    """How the tallies hold this listener's trials: `active`, `retained`, or not at all."""
    trials: int = 0
    demographics: dict[str, str] = Field(default_factory=dict, sa_type=JSON)
    headphone_scores: dict[str, list[int]] = Field(default_factory=dict, sa_type=JSON)
    headphone_test_passed: bool | None = None


class ListenerRow(Listener, table=True):
    __tablename__ = "listener"
    __table_args__ = (
        Index("ix_listener_counted", "counted", "seen_at"),
        Index("ix_listener_address", "address", "joined_at"),
        Index("ix_listener_signature", "signature", "joined_at"),
    )


class StepRow(SQLModel, table=True):
    """A planned page of a listener's run, and how it went."""

    __tablename__ = "step"
    __table_args__ = _CLUSTERED

    listener_id: int = Field(primary_key=True, foreign_key="listener.id")
    position: int = Field(primary_key=True)
    kind: str
    part: str
    stimulus: str | None = None
    slots: str = "[]"
    """JSON: the recording, role and label of each sound, in the order shown."""
    expected: int | None = None
    attempt: int
    seed: int | None = None
    number: int
    """The trials that count towards progress, up to and including this step."""

    answered_at: float | None = Field(default=None, sa_type=Double)
    elapsed_ms: int | None = None
    listened_ms: int | None = None
    plays: str = "[]"
    """JSON: how often each sound was started. Empty if none was."""
    faults: str | None = None
    skipped: bool = False


class AnswerRow(SQLModel, table=True):
    __tablename__ = "answer"
    __table_args__ = _CLUSTERED

    listener_id: int = Field(primary_key=True, foreign_key="listener.id")
    position: int = Field(primary_key=True)
    question: str = Field(primary_key=True)
    slot: int = Field(primary_key=True)
    rating: int | None = None
    response: str | None = None
    number: float | None = Field(default=None, sa_type=Double)
    responses: str | None = None
    """JSON: a list of strings."""


class TallyRow(SQLModel, table=True):
    """A cache of how often each stimulus is allocated: see `study.runs.allocation.Allocated`."""

    __tablename__ = "tally"
    __table_args__ = _CLUSTERED

    block: str = Field(primary_key=True)
    stimulus: str = Field(primary_key=True)
    held: int
    retained: int
    lead: int


class RatingCountRow(SQLModel, table=True):
    """A cache of the retained listeners' rating distributions."""

    __tablename__ = "rating_count"
    __table_args__ = _CLUSTERED

    stimulus: str = Field(primary_key=True)
    question: str = Field(primary_key=True)
    recording: str = Field(primary_key=True)
    """Empty for a question on the whole trial."""
    rating: int = Field(primary_key=True)
    """Or whatever other whole number the question counts its answers by."""
    answers: int


class AnchorCountRow(SQLModel, table=True):
    """A cache of how those who finished scored each MUSHRA item's mid anchor."""

    __tablename__ = "anchor_count"

    item: str = Field(primary_key=True)
    listeners: int
    too_high: int


class AuditRow(SQLModel, table=True):
    __tablename__ = "audit"

    id: int | None = Field(default=None, primary_key=True)
    at: float = Field(sa_type=Double)
    account: str
    action: str
    listener_id: int | None = Field(default=None, foreign_key="listener.id", index=True)
    reason: str = ""


def listener_code(listener_id: int) -> str:
    """A listener's name in the dashboard and in exports."""
    return f"L{listener_id:04d}"


def names_in(rules: str) -> list[str]:
    """From a listener's `reasons`, `flags` or `forgiven`."""
    return rules.split(";") if rules else []


# Queries are written against the tables, not the classes: rows then cost no object of their own.
_tables = SQLModel.metadata.tables
studies, designs, invitations = _tables["study"], _tables["design"], _tables["invitation"]
listeners, steps, answers = _tables["listener"], _tables["step"], _tables["answer"]
tallies, rating_counts, audit = _tables["tally"], _tables["rating_count"], _tables["audit"]
anchor_counts = _tables["anchor_count"]
