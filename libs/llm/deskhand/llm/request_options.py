"""The optional fields of a chat request, which servers differ in accepting."""

from collections.abc import Mapping
from typing import Any

_FORMAT_WORDS = ("response_format", "json_schema", "json_object", "structured output", "json mode")


class RequestOptions:
    """Starts with the best fields, and drops each one that the server refuses."""

    def __init__(self) -> None:
        self._format: str | None = "json_schema"
        self._limit = "max_tokens"  # Ollama ignores the newer name, and would never say so
        self._takes_temperature = True

    def fields(self, schema: Mapping[str, Any], max_output_tokens: int) -> dict[str, Any]:
        fields: dict[str, Any] = {self._limit: max_output_tokens}
        if self._takes_temperature:
            fields["temperature"] = 0
        if self._format:
            fields["response_format"] = {"type": self._format}
        if self._format == "json_schema":
            named = {"name": "answer", "strict": True, "schema": schema}
            fields["response_format"]["json_schema"] = named
        return fields

    def adapt(self, sent: Mapping[str, Any], error_text: str) -> bool:
        """Drop the field in `sent` that the server's error names. Return False if it names none.

        Many requests may be refused for one cause, and they take one step down between them.
        """
        error_text = error_text.casefold()
        if "max_tokens" in sent and "max_completion_tokens" in error_text:
            self._limit = "max_completion_tokens"
        elif "temperature" in sent and "temperature" in error_text:
            self._takes_temperature = False
        elif "response_format" in sent and any(word in error_text for word in _FORMAT_WORDS):
            if sent["response_format"]["type"] == self._format:
                self._format = "json_object" if self._format == "json_schema" else None
        else:
            return False
        return True
