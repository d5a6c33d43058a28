"""Why a request about accounts is turned down."""

import math

from deskhand.contracts.refusal import Refusal


class AccountRefusal(Refusal):
    """A refusal about accounts.

    Each kind has one `message`, so that the console can translate it.
    """


class WrongPassword(AccountRefusal):
    """A sign-in failed.

    It is also raised for a user who is unknown or disabled, so that nobody learns which names
    exist.
    """

    status, message = 401, "The name or the password is wrong."


class NotAnAdminKey(AccountRefusal):
    status, message = 401, "That is not an admin API key."


class UnknownUser(AccountRefusal):
    status, message = 404, "There is no user with this name."


class UnknownKey(AccountRefusal):
    status, message = 404, "There is no key with this id."


class NameTaken(AccountRefusal):
    status, message = 409, "There is already a user with this name."


class AlreadyIssued(AccountRefusal):
    status, message = 409, "This key was issued already. If you did not copy it, revoke it."


class AlreadySetUp(AccountRefusal):
    status, message = 409, "There is already an admin. Sign in, or ask them for an account."


class LastAdmin(AccountRefusal):
    status, message = 409, "This is the last admin. Make another user an admin first."


class TooManyKeys(AccountRefusal):
    limit = 1_000
    status, message = 409, f"There are {limit:,} keys, which is the limit. Revoke one first."


class Throttled(AccountRefusal):
    status, message = 429, "Too many attempts to sign in have failed. Try again in a minute."

    def __init__(self, seconds: float) -> None:
        super().__init__()
        self.retry_after = math.ceil(seconds)
