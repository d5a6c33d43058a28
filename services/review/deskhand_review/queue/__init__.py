"""The queue of tickets that wait for a person."""
