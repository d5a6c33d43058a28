"""Moves each ticket through the plan. It knows skills, not what any agent does inside.

`machine` decides, and does no I/O: `steps` leads to a checked draft, `autonomy` says who may send
it, and `delivery` sends it. `service` feeds the machine, `dispatcher` tells it who can work, and
`ledger` makes its decisions durable.
"""
