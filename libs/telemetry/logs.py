"""One JSON object per line on standard error, from Deskhand and from its libraries."""

import logging
import sys

import structlog
from pydantic_core import to_json
from structlog.processors import JSONRenderer, TimeStamper, add_log_level, format_exc_info


def configure_logs(level: str) -> None:
    shared: list[structlog.typing.Processor] = [add_log_level, TimeStamper("iso"), format_exc_info]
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
