"""The running totals behind the dashboard. The orchestrator adds to them."""
