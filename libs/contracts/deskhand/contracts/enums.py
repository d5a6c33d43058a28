"""The enums and the service names that all services share."""

from enum import StrEnum, auto
from functools import cached_property

EFFECTS = "effects"
GATEWAY = "gateway"
ORCHESTRATOR = "orchestrator"
REVIEW = "review"


class Performative(StrEnum):
    """What a message does."""

    ASK = auto()
    PROPOSE = auto()
    ACCEPT = auto()
    REJECT = auto()
    INFORM = auto()


class Role(StrEnum):
    """What a service may do. The orchestrator is both planner and coordinator."""

    PLANNER = auto()
    COORDINATOR = auto()
    EXECUTOR = auto()
    REVIEWER = auto()


class Status(StrEnum):
    """The customer's view of a ticket."""

    OPEN = auto()
    PROCESSING = auto()
    RESOLVED = auto()
    CLOSED = auto()


class Stage(StrEnum):
    """How far the work on the customer's latest message has come."""

    RECEIVED = auto()
    INTENT_CLASSIFIED = auto()
    EVIDENCE_GATHERED = auto()
    PLAN_GENERATED = auto()
    COMPLIANCE_CHECKED = auto()
    ACTING = auto()
    """An action is under way, and the reply is held back until it is confirmed."""
    COMPLETED = auto()
    NEEDS_HUMAN = auto()
    WAITING_CUSTOMER = auto()

    @cached_property
    def at_rest(self) -> bool:
        """Whether nothing more happens until a person acts."""
        return self in (Stage.COMPLETED, Stage.NEEDS_HUMAN, Stage.WAITING_CUSTOMER)


class Skill(StrEnum):
    """The names of the built-in skills. A plan can also ask for a user's own."""

    CLASSIFY_INTENT = auto()
    SUGGEST_PLAN = auto()
    SEARCH_ARTICLES = auto()
    FIND_SIMILAR = auto()
    FIND_ORDER = auto()
    DRAFT_REPLY = auto()
    CHECK_DRAFT = auto()


class Source(StrEnum):
    """Where a piece of evidence comes from."""

    ARTICLE = auto()
    HISTORY = auto()
    ORDER = auto()


class ActionKind(StrEnum):
    """What can be done for a customer, besides answering."""

    REFUND = auto()
    REPLACEMENT = auto()
    COUPON = auto()


class ActionMode(StrEnum):
    """What the effects service may do about an action."""

    PERFORM = auto()
    REPEAT = auto()
    """Perform it even if an earlier call's outcome is unknown: a person has been warned."""
    RECORD = auto()
    """A person has done it by hand."""
    WITHDRAW = auto()
    """Find out what came of it, and see that it is not begun any more."""


class EffectState(StrEnum):
    """What is known of an action."""

    PENDING = auto()
    DONE = auto()
    REFUSED = auto()
    """It is certain that nothing was done."""
    UNKNOWN = auto()


class Author(StrEnum):
    """Who stands behind a message in a conversation."""

    CUSTOMER = auto()
    DESKHAND = auto()
    REVIEWER = auto()


class Cue(StrEnum):
    """What is noticed about a customer's message, apart from its subject matter."""

    AUTOMATIC = auto()
    """Its sender or its channel declares that a machine wrote it."""
    SOUNDS_AUTOMATIC = auto()
    """It reads like an out-of-office notice or a bounce, which proves nothing."""
    NO_TEXT = auto()
    """It has no words to read, as when it is only an attachment."""
    FORWARDED = auto()
    """What agents read may be somebody else's words."""
    FOREIGN_SUBJECT = auto()
    """Its subject is that of a forwarded mail which is not the question, so agents skip it."""
    UNCLEAR_FOOTER = auto()
    """A part of it may be a legal footer or a request."""
    FOLLOWS_OFFER = auto()
    """It responds to an answer that offers or asks something, so a polite word may be a yes."""
    SOLVED = auto()
    """It says that all is well, and nothing else."""
    THANKS = auto()
    """It only thanks."""
    ACKNOWLEDGES = auto()
    """It only says "OK", or "I will try that"."""
    CONSENTS = auto()
    """It says yes to the terms of the action that was just offered, and nothing else."""
    COMPLAINT = auto()
    """It says that an answer did not help. That means nothing before there is an answer."""
    REMARK = auto()
    """A follow-up that neither asks nor thanks."""
    WANTS_PERSON = auto()
    NEW_QUESTION = auto()
    """A follow-up that can be understood without what went before."""
    ABRIDGED = auto()
    """Agents read only a part of it."""
    OVER_CAP = auto()
    """The customer has had their share of automatic replies."""
    OVERFLOW = auto()
    """More is unanswered, up to this message, than agents can be shown."""


PLEASANTRIES = frozenset({Cue.SOLVED, Cue.THANKS, Cue.ACKNOWLEDGES})
"""The cues of a message that needs no answer, once the customer has had one."""


class HandoffReason(StrEnum):
    """Why a ticket waits for a person. The last three say why it was closed without one of ours."""

    STEP_FAILED = auto()
    OUT_OF_TIME = auto()
    OVER_BUDGET = auto()
    MESSAGE_STORM = auto()
    UNCLEAR_ORDER = auto()
    NO_EVIDENCE = auto()
    DRAFT_REJECTED = auto()
    FALLBACK_USED = auto()
    WRONG_LANGUAGE = auto()
    ALREADY_ANSWERED = auto()
    CLOSE_CONFLICT = auto()
    NEEDS_APPROVAL = auto()
    NOT_CONFIRMED = auto()
    LOW_CONFIDENCE = auto()
    UNKNOWN_INTENT = auto()
    UNCLEAR_FOOTER = auto()
    PAST_TICKET_TEXT = auto()
    ALREADY_IN_REVIEW = auto()
    AUTONOMY_OFF = auto()
    ALWAYS_ASK = auto()
    NOT_PROVED = auto()
    NEW_WORDING = auto()
    COMPLAINTS = auto()
    AUDIT = auto()
    ACTION_REFUSED = auto()
    ACTION_UNKNOWN = auto()
    ACTION_OVERTAKEN = auto()
    ASKED_FOR_PERSON = auto()
    DID_NOT_HELP = auto()
    TOO_MANY_REPLIES = auto()
    SOUNDS_AUTOMATIC = auto()
    NO_TEXT = auto()
    RESTORED = auto()
    ORDER_BEFORE_RESTORE = auto()
    NO_RESPONSE = auto()
    TAKEN_OVER = auto()
    AUTORESPONDER = auto()


class ErrorCode(StrEnum):
    """Why a task has no answer."""

    DECLINED = auto()
    AGENT_ERROR = auto()
    INVALID_MESSAGE = auto()
    FORBIDDEN = auto()
    TIMEOUT = auto()
    OVERLOADED = auto()
    OVER_BUDGET = auto()
    NO_AGENT = auto()
    HOP_LIMIT = auto()
    ROUND_LIMIT = auto()

    @property
    def retryable(self) -> bool:
        """Whether asking again could end differently."""
        return self in (ErrorCode.AGENT_ERROR, ErrorCode.TIMEOUT)

    @property
    def is_storm(self) -> bool:
        return self in (ErrorCode.HOP_LIMIT, ErrorCode.ROUND_LIMIT)


class Recovery(StrEnum):
    """What the orchestrator does about a step that has no answer, in the order it tries them."""

    RETRY = auto()
    ANOTHER_AGENT = auto()
    RULES = auto()
    SKIP = auto()
    PERSON = auto()
