"""Events for outside systems, and what came of sending them."""
