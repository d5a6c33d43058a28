"""The types that all services share. They depend on pydantic alone.

Read in this order: `enums`, `facts`, `after_sales`, `conversation`, `payloads`, `envelope`,
`transitions`, `waits`, `conversation_state`, `ticket`.
"""
