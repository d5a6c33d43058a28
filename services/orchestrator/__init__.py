"""Moves each ticket through the plan. It knows skills, not what any agent does inside.

`machine` decides, with `steps` and `turn`, and does no I/O. `service` feeds it, `dispatcher` tells
it who can work, and `ledger` makes its decisions durable.
"""
