"""The database: its tables, its migrations, and the queries that several services need."""

from deskhand.infra.store.database import Database, StoreUnavailable

__all__ = ["Database", "StoreUnavailable"]
