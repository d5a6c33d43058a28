"""`make bench`: Deskhand on the native stack, beside LangGraph and DBOS on the same Postgres."""
