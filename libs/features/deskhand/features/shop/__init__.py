"""The user's shop, as the orders agent and the effects service both see it."""
