"""JSON logs on standard error, one object per line, from Deskhand and from its libraries."""

import logging
import sys
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Literal

import structlog
from pydantic_core import to_json, to_jsonable_python
from structlog.processors import JSONRenderer, TimeStamper, add_log_level, format_exc_info
from structlog.typing import EventDict, Processor

from deskhand.language.privacy.masking import map_texts, mask

type Level = Literal["debug", "info", "warning"]

_LEVELS = {"debug": logging.DEBUG, "info": logging.INFO, "warning": logging.WARNING}
_OUR_OWN = frozenset({"service", "level", "timestamp", "trace_id", "conversation_id"})
_WORK = logging.getLogger("deskhand.work")


def configure_logs(level: str) -> None:
    _WORK.setLevel(level.upper())
    shared: list[Processor] = [add_log_level, TimeStamper("iso"), format_exc_info, _without_details]
    render = JSONRenderer(lambda event, **_: to_json(event, fallback=repr).decode())
    structlog.configure(
        processors=[*shared, render],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
        cache_logger_on_first_use=True,
    )
    handler = logging.StreamHandler()
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            processor=render, foreign_pre_chain=[structlog.stdlib.add_logger_name, *shared]
        )
    )
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    # aiokafka logs each failed attempt; the bus logs the outcome.
    logging.getLogger("aiokafka").setLevel(logging.INFO if level == "debug" else logging.CRITICAL)


def log_work(lines: Iterable[tuple[Level, dict[str, object]]], **shared: object) -> None:
    """Write a batch's lines at once. They hold only ids, codes and numbers, so need no masking."""
    shared["timestamp"] = datetime.now(UTC)
    wanted = {name for name, number in _LEVELS.items() if _WORK.isEnabledFor(number)}
    texts = [
        to_json({**line, **shared, "level": level}) for level, line in lines if level in wanted
    ]
    if texts:
        sys.stderr.write(b"\n".join([*texts, b""]).decode())


def _without_details(_logger: object, _method: str, event: EventDict) -> EventDict:
    """Mask personal details in a log line.

    No line is given a ticket's text on purpose, but an exception may quote it.
    """
    for name, value in event.items():
        if name not in _OUR_OWN and name[0] != "_" and not isinstance(value, int | float | None):
            event[name] = map_texts(to_jsonable_python(value, fallback=repr), mask)
    return event
