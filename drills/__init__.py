"""Runs tickets through the native stack while its parts fail, then checks every ticket.

`customers` keep a `client_log` of what the API says, `schedule` injects `faults` meanwhile, and
`checker` compares the log with the `database`. `drill` puts them together.
"""
