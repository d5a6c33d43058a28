"""Settings, the database, the message bus, telemetry and embeddings."""
