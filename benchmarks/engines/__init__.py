"""One module per system under test. Each engine gives a call that runs one checked ticket."""
