"""Connectors: one module for each helpdesk, behind one interface."""
