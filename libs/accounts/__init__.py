"""Users, sessions, API keys, and the record of who did what."""
