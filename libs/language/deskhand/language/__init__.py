"""What search, arbitration and drafting need to know about English and Chinese text."""
