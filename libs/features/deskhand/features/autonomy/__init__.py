"""Works out from verified outcomes when Deskhand may answer alone, and each agent's trust.

`questions` finds near-duplicates, `bands` counts outcomes, `proof` is the statistics, `complaints`
stops answers, `state` keeps a proof for each method, and `report` reports on them.
"""

from deskhand.features.autonomy.case_grading import can_judge, is_right

__all__ = ["can_judge", "is_right"]
