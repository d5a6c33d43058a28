"""Checks a command's arguments against the contract that the API would."""

from pydantic import BaseModel, ValidationError

from deskhand.contracts.base import describe_errors
from deskhand.infra.settings import SetupError


def validate_arguments[Request: BaseModel](kind: type[Request], **fields: object) -> Request:
    """Return the fields as a `kind`.

    Raises SetupError, which names the field and does not repeat its value.
    """
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        raise SetupError(describe_errors(error.errors())) from None
