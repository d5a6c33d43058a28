"""The commands and their options, by job.

Each imports what it needs only when it runs, so that `deskhand --help` is quick.
"""
