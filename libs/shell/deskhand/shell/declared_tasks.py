"""Checks the tasks that an agent declares, and tells which skills they give it."""

import re
from typing import TYPE_CHECKING, Any, get_args

from deskhand.contracts.base import NAME_PATTERN
from deskhand.contracts.enums import Skill
from deskhand.contracts.facts import MAX_FACTS, MAX_LABEL_LENGTH
from deskhand.contracts.payloads import FindFacts, Payload, Task
from deskhand.infra.settings import SetupError
from deskhand.shell.lookups import TASK_FIELDS, LookupAnswer, LookupTask

if TYPE_CHECKING:
    from deskhand.shell.agent import Agent

_BUILT_IN: dict[type[Task], str] = {
    payload: payload.model_fields["kind"].default
    for payload in get_args(get_args(Payload)[0])
    if issubclass(payload, Task) and payload is not FindFacts
}


def tasks_by_name(agent: type[Agent[Any]]) -> dict[str, type[Task]]:
    """Return the agent's tasks, by their kind or their own skill. Raises SetupError."""
    tasks = getattr(agent, "tasks", None)
    if not (isinstance(tasks, tuple) and all(isinstance(task, type) for task in tasks)):
        raise SetupError(f"{agent.__name__} needs a tuple of task classes: tasks = (MyTask,)")
    found: dict[str, type[Task]] = {}
    for task in tasks:
        if task not in _BUILT_IN and (fault := _lookup_fault(task)):
            raise SetupError(f"The task {task.__name__} of {agent.__name__} {fault}.")
        name = _BUILT_IN.get(task) or task.skill
        if found.setdefault(name, task) is not task:
            raise SetupError(f"Two tasks of {agent.__name__} have the skill {name!r}.")
    return found


def skills_of(agent: type[Agent[Any]]) -> tuple[str, ...]:
    """Return the skills by which a plan's step can ask for this agent. Raises SetupError."""
    tasks = tasks_by_name(agent)
    skills = tuple(name for name, task in tasks.items() if name in Skill or task not in _BUILT_IN)
    if Skill.CHECK_DRAFT in skills and len(skills) > 1:
        raise SetupError(f"The agent {agent.name} cannot both do work and check it.")
    return skills


def _lookup_fault(task: type) -> str | None:
    """Return what is wrong with a user's task class, worded to follow its name."""
    if not issubclass(task, LookupTask):
        return "is not built in, so it must be a subclass of deskhand.shell.LookupTask"
    skill, answers = getattr(task, "skill", None), getattr(task, "answers", None)
    if not (isinstance(skill, str) and re.fullmatch(NAME_PATTERN, skill)):
        return 'needs a name in lower-case letters, digits, _ and -: skill = "my_skill"'
    if skill in _BUILT_IN.values():
        return f"needs another name: {skill!r} is built in"
    is_tuple = isinstance(answers, tuple) and all(isinstance(one, type) for one in answers)
    if not (answers and is_tuple and all(issubclass(one, LookupAnswer) for one in answers)):
        return "needs a tuple of deskhand.shell.LookupAnswer subclasses: answers = (MyAnswer,)"
    for name, field in task.model_fields.items():
        if name not in TASK_FIELDS and field.is_required():
            known = ", ".join(TASK_FIELDS)
            return f"has the field {name!r}, which no ticket can fill. Choose from {known}"
    return next(filter(None, map(_answer_fault, answers)), None)


def _answer_fault(answer: type[LookupAnswer]) -> str | None:
    if len(answer.model_fields) > MAX_FACTS:
        return f"has the answer {answer.__name__}, which may have {MAX_FACTS} fields at most"
    for name, field in answer.model_fields.items():
        if max(len(name), len(field.title or "")) > MAX_LABEL_LENGTH:
            return f"has a fact {name!r} whose name or title is over {MAX_LABEL_LENGTH} characters"
    return None
