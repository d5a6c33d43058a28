"""What verified outcomes have earned: the right to answer alone, and each agent's trust.

`questions` finds near-duplicates, `bands` counts outcomes, `proof` is the statistics, `complaints`
stops answers, `earned` keeps a proof for each method, and `standing` reports on them.
"""

from deskhand.features.autonomy.case_grading import can_judge, is_right

__all__ = ["can_judge", "is_right"]
