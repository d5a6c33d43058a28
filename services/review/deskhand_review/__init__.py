"""The human agent: a queue of tickets that need a person, and the console they work in."""
