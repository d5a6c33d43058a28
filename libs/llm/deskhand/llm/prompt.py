"""An agent's instructions, and the conversation that they begin."""

import json
import re
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

from pydantic import BaseModel, JsonValue, ValidationError

from deskhand.contracts.base import describe_errors
from deskhand.language.privacy.masking import Masks, map_texts

type Message = dict[str, str]

# What servers take for the tokens that end a turn, such as <|im_end|> and [/INST].
_CONTROL = re.compile(r"<|\[(?=/?[A-Z_]{4,}\])")
_REASONING = re.compile(r"\A\s*(?!\s|\{|```).*?</think(?:ing)?>", re.DOTALL)
_LONGEST_ECHO = 2_000


class Prompt(NamedTuple):
    """An agent's instructions for a model, under a versioned name."""

    name: str
    """With its version, as in `reply.v1`. A change of wording takes a new version."""
    text: str

    @classmethod
    def beside(cls, module_file: str, name: str) -> Self:
        """Read `prompts/NAME.md` in the module's folder."""
        path = Path(module_file).with_name("prompts") / f"{name}.md"
        return cls(name, path.read_text(encoding="utf-8").strip())

    def followed_by(self, other: Prompt) -> Prompt:
        """Return this prompt with more instructions, under a name that gives both versions."""
        return Prompt(f"{self.name}+{other.name}", f"{self.text}\n\n{other.text}")


_GROUND_RULES = Prompt.beside(__file__, "ground_rules.v1")


class ModelRequest[A: BaseModel]:
    """The messages for a model, and the parser of its answer.

    All that a model is sent is made here, and so all of it is masked.

    The data travels as JSON in a message of its own: no text can end the string that it is in.
    """

    def __init__(
        self,
        prompt: Prompt,
        data: Mapping[str, JsonValue],
        answer: type[A],
        check: Callable[[A], None] | None,
    ) -> None:
        self.name = f"{prompt.name}+{_GROUND_RULES.name}"
        self.schema = _schema_of(answer)
        self._answer, self._check, self._masks = answer, check, Masks()
        instructions = f"{prompt.text}\n\n{_GROUND_RULES.text}\n{json.dumps(self.schema)}"
        self.messages: list[Message] = [
            {"role": "system", "content": instructions},
            {"role": "user", "content": self._as_data(dict(data))},
        ]

    def read(self, output: str) -> A:
        """Parse the answer, and restore its masked details.

        Raises ValueError, worded for the model.
        """
        output = _REASONING.sub("", output)
        if (start := output.find("{")) < 0 or output.lstrip().startswith("<think"):
            raise ValueError("there is no JSON object in it")
        try:
            found, _ = json.JSONDecoder(strict=False).raw_decode(output, start)
            restored = map_texts(found, self._masks.restore)
            answer = self._answer.model_validate_json(json.dumps(restored))
        except ValidationError as error:
            raise ValueError(describe_errors(error.errors())) from None
        except json.JSONDecodeError as error:
            raise ValueError(f"it is not valid JSON: {error}") from None
        except RecursionError:
            raise ValueError("it is nested too deeply") from None
        if self._check:
            self._check(answer)
        return answer

    def corrected(self, output: str, problem: str) -> list[Message]:
        """Return the messages that say what was wrong with an answer, and ask once more."""
        echo = _escape_control_tokens(_REASONING.sub("", output).strip()[:_LONGEST_ECHO])
        error_text = {"your_answer_was_refused_because": problem[:_LONGEST_ECHO]}
        return [
            *self.messages,
            {"role": "assistant", "content": echo or "{}"},
            {"role": "user", "content": f"{self._as_data(error_text)}\nAnswer again, in JSON."},
        ]

    def _as_data(self, data: Mapping[str, JsonValue]) -> str:
        return _escape_control_tokens(
            json.dumps(map_texts(dict(data), self._masks.hide), ensure_ascii=False)
        )


@cache
def _schema_of(answer: type[BaseModel]) -> Mapping[str, JsonValue]:
    return answer.model_json_schema()


def _escape_control_tokens(json_text: str) -> str:
    return _CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", json_text)
