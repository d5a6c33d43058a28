"""What the services agree on. Depends on pydantic alone.

Read in this order: `vocabulary`, `facts`, `after_sales`, `conversation`, `payloads`, `envelope`,
`dialogue`, `ticket`.
"""
