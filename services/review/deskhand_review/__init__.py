"""The review service: the queue of tickets that need a person, and the web console."""
