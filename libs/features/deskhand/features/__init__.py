"""The features that several services or commands share, one package each."""
