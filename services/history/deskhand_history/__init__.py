"""The history agent, which finds similar past tickets and a customer's earlier ones."""
