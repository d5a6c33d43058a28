"""Runs tickets through the native stack while its parts fail, then checks every ticket.

`customers` keeps a `record` of what the API says, `schedule` strikes with `faults` meanwhile, and
`checker` compares the record with the `database`. `drill` puts them together.
"""
