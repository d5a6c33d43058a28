"""The base class of agents. `Worker` feeds one its tasks, and `HeartbeatSender` announces it."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar, override

from deskhand.contracts.envelope import Envelope
from deskhand.contracts.payloads import Task
from deskhand.contracts.version import __version__
from deskhand.shell.heartbeat import HeartbeatSender
from deskhand.shell.jobs import Job, Outcome
from deskhand.shell.service import Loop, Service
from deskhand.shell.worker import Worker


class Agent[T: Task](Service):
    """A service that answers tasks.

    Subclass it with a `name`, the `tasks` that it takes and `execute`. Hold no ticket state.
    """

    tasks: ClassVar[tuple[type[Task], ...]]
    """Built-in tasks, or subclasses of `LookupTask`, each of which declares a new skill."""
    version: ClassVar[str] = __version__
    candidate: ClassVar[str | None] = None
    """A label that makes this a new version of the agent `name`, to be rolled out beside it."""
    fit: ClassVar[float] = 1.0
    """How good it is at its tasks, from 0 to 1. Routing prefers a better fit."""
    promised_latency: ClassVar[float] = 0.1
    concurrency: ClassVar[int] = 256
    """The most tasks that a replica works on at once."""
    batch_size: ClassVar[int] = 256
    """The most in one call of `execute`. If it is below `concurrency`, calls overlap. A task that
    is asked again always gets an overlapping call of its own."""

    @property
    @override
    def address(self) -> str:
        label = self.candidate or self.runtime.settings.candidate
        return f"{self.name}-{label}" if label else self.name

    @property
    def method(self) -> str:
        """A name for all that its answers depend on. When it changes, autonomy is earned anew."""
        return self.version

    def can_handle(self, task: Task) -> float:
        """Return how well this agent fits a task. Zero declines it, and another is asked."""
        return self.fit if isinstance(task, self.tasks) else 0.0

    @abstractmethod
    async def execute(self, jobs: Sequence[Job[T]]) -> Sequence[Outcome]:
        """Return one outcome per job, in order.

        A job may come more than once. Keep CPU work off the event loop. If this raises, the jobs
        are tried one by one, and only those that raise again fail. It is cancelled once all
        their deadlines have passed.
        """

    async def notify(self, messages: Sequence[Envelope]) -> None:
        """Receive the messages that need no answer."""

    @override
    async def join(self) -> None:
        self._worker = Worker(self)
        self._heartbeat = HeartbeatSender(self, self._worker)
        await self._heartbeat.announce()

    @override
    def loops(self) -> Sequence[Loop]:
        return [self._worker.run(), self._heartbeat.run()]
