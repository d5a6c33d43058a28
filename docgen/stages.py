"""Draws and lists the state machine's transitions."""

from typing import NamedTuple

import mermaidx

from deskhand.contracts.enums import Stage
from deskhand.contracts.transitions import ANY_STAGE, IN_PLAN, TRANSITIONS

ANY, PLAN = "any_stage", "in_plan"


class Row(NamedTuple):
    trigger: str
    sources: str
    stage: str
    status: str


def rows() -> list[Row]:
    """Return a row for each transition."""
    names = {ANY: "any stage", PLAN: "a stage in the plan"}
    return [
        Row(
            trigger.replace("_", " ").capitalize(),
            ", ".join(names.get(node, f"`{node}`") for node in _nodes(transition.sources)),
            transition.stage,
            transition.status,
        )
        for trigger, transition in TRANSITIONS.items()
    ]


def diagram() -> str:
    """Return the diagram as SVG, so that it shows offline and wherever Markdown does."""
    svg: str = mermaidx.render(flowchart()).svg()
    return svg.replace("background-color: transparent", "background-color: white", 1) + "\n"


def flowchart() -> str:
    """Return the diagram in Mermaid. Moves within the plan are left to the table."""
    in_plan = "<br>".join(stage for stage in Stage if stage in IN_PLAN)
    lines = [
        '%%{init: {"flowchart": {"rankSpacing": 28}}}%%',
        "flowchart TD",
        f"{ANY}(any stage)",
        f'{PLAN}["In the plan:<br>{in_plan}"]',
        f"style {ANY} fill: white, stroke-dasharray: 4",
        *(f"style {stage} stroke-width: 3px" for stage in Stage if stage.at_rest),
    ]
    for trigger, (sources, stage, _) in TRANSITIONS.items():
        if not (sources <= IN_PLAN and stage in IN_PLAN):
            # A trigger is a node, because labels on crossing arrows would hide each other.
            label, target = trigger.replace("_", " "), PLAN if stage in IN_PLAN else stage
            lines += [
                f"{' & '.join(_nodes(sources))} --- {trigger}[{label}] --> {target}",
                f"style {trigger} fill: none, stroke: none",
            ]
    return "\n".join(lines)


def _nodes(stages: frozenset[Stage]) -> list[str]:
    """Return the fewest nodes that stand for these stages."""
    if stages == ANY_STAGE:
        return [ANY]
    if stages >= IN_PLAN:
        return [PLAN, *sorted(stages - IN_PLAN)]
    return sorted(stages)
