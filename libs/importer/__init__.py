"""Reads users' files into documents."""

from deskhand.importer.json_lines import BadFile, Reading, read_documents

__all__ = ["BadFile", "Reading", "read_documents"]
