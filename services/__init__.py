"""One package per service. They share the contracts and never import one another."""
