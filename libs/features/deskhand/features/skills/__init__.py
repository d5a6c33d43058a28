"""The skills that a plan's steps can name, each declared by one class. None does I/O.

`declaration` says what such a class holds, and `catalog` finds one by name. A user's package adds
a skill through `deskhand.shell.LookupTask`, and `lookup` declares all of those.
"""
