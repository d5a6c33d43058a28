"""How Deskhand is deployed: with Docker Compose, or as native processes."""
