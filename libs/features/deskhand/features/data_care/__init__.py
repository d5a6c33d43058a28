"""Care of the data: retention, erasure, backup and restore."""
