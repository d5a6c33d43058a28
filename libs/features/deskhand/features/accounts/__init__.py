"""Users, sessions, API keys, and the record of who did what.

A call that changes something takes `by`, the name of whoever asks, and audits the change in the
same transaction. One that is turned down raises an `AccountRefusal`.
"""

from deskhand.features.accounts.audit import AuditEntry, AuditLog
from deskhand.features.accounts.callers import Caller, Scope, UserRole
from deskhand.features.accounts.errors import (
    AccountRefusal,
    AlreadySetUp,
    LastAdmin,
    NameTaken,
    NotAnAdminKey,
    Throttled,
    TooManyKeys,
    UnknownKey,
    UnknownUser,
    WrongPassword,
)
from deskhand.features.accounts.keys import ApiKey, ApiKeys, IssuedKey, NewKey
from deskhand.features.accounts.sessions import Session, Sessions
from deskhand.features.accounts.users import NewUser, User, UserChange, Users

__all__ = [
    "AccountRefusal",
    "AlreadySetUp",
    "ApiKey",
    "ApiKeys",
    "AuditEntry",
    "AuditLog",
    "Caller",
    "IssuedKey",
    "LastAdmin",
    "NameTaken",
    "NewKey",
    "NewUser",
    "NotAnAdminKey",
    "Scope",
    "Session",
    "Sessions",
    "Throttled",
    "TooManyKeys",
    "UnknownKey",
    "UnknownUser",
    "User",
    "UserChange",
    "UserRole",
    "Users",
    "WrongPassword",
]
