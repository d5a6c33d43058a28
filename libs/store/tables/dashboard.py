"""Running totals, so that the dashboard reads no tickets."""
