"""An installation with no I/O: the real state machine, and the autonomy that it earns."""

from itertools import count
from random import Random
from string import ascii_lowercase

from deskhand.contracts.payloads import DraftScored
from deskhand.features.autonomy.state import AutonomyState
from tests.builders import NOON, candidate
from tests.orchestrator.life import Life


def question(number):
    """Return a question that shares no word with that of another number."""
    random = Random(number)
    return " ".join("".join(random.choices(ascii_lowercase, k=6)) for _ in range(8))


class Installation:
    def __init__(self):
        self.autonomy_state = AutonomyState(0.05)
        self._numbers = count()

    def ask(self, article="tracking", *, body=None, customer=None, confidence=0.995, **fields):
        """Return the ticket's life once it rests. Its id keeps the draw of audits repeatable."""
        number = next(self._numbers)
        life = Life(
            body or question(number),
            customer=customer,
            id=f"{number + 1:x}".rjust(32, "a"),
            autonomy="earned",
        )
        life.autonomy_state = self.autonomy_state
        life.run(article=candidate(article, confidence, **fields))
        if life.ticket.basis:
            self.autonomy_state.complaints.count_answers([(article, 1)])
        return life

    def apply(self, life, event):
        for message in life.apply(event):
            if isinstance(message.payload, DraftScored):
                self.autonomy_state.add(message.payload.verdict)

    def approve(self, life, **fields):
        self.apply(life, life.from_a_person(life.approval().payload.model_copy(update=fields)))

    def prove(self, articles=("tracking",)):
        for number in range(90):
            if (life := self.ask(articles[number % len(articles)])).reason:
                self.approve(life)
        assert self.proof.cut
        return self

    def answer_alone(self, article="tracking", **fields):
        """Ask until no audit is drawn."""
        while (life := self.ask(article, **fields)).reason == "audit":
            self.approve(life)
        assert life.reason is None
        return life

    @property
    def proof(self):
        [method] = self.autonomy_state.last_verified
        return self.autonomy_state.proof(method, NOON)
