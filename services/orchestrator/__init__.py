"""Moves each ticket through the plan. It knows skills, not what any agent does inside.

`machine` decides and does no I/O; `service` feeds it and `ledger` makes its decisions durable.
"""
