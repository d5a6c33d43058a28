"""Finds the order that a customer writes about, and judges their wish by the policy. No model."""
