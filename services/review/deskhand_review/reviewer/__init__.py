"""The reviewers' pages: the queue, a ticket and its trail."""
