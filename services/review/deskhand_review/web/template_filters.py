"""The templates' filters: numbers, times and codes as people read them."""

from collections.abc import Callable
from datetime import UTC, datetime

from deskhand_review.web import labels
from deskhand_review.web.translation import Translator


def filters(translator: Translator) -> dict[str, Callable[..., str]]:
    _ = translator.gettext

    def duration(seconds: float) -> str:
        if seconds >= 86_400:
            return _("{count} d", count=int(seconds // 86_400))
        if seconds >= 3_600:
            return _("{count} h", count=int(seconds // 3_600))
        if seconds >= 60:
            return _("{count} min", count=int(seconds // 60))
        if seconds >= 1:
            return _("{count} s", count=round(seconds, 1))
        return _("{count} ms", count=round(seconds * 1000))

    def age(moment: datetime, ago: bool = True) -> str:
        seconds = (datetime.now(UTC) - moment).total_seconds()
        if seconds < 60:
            return _("just now")
        return _("{time} ago", time=duration(seconds)) if ago else duration(seconds)

    return {
        "age": age,
        "duration": duration,
        "number": lambda number: f"{number:,}",
        "percent": lambda share: f"{share:.0%}",
        "utc": lambda moment: f"{moment.astimezone(UTC):%Y-%m-%d %H:%M:%S} UTC",
        "words": lambda code: _(labels.name(code)),
        "tone": lambda code: labels.TONES.get(code, ""),
    }
