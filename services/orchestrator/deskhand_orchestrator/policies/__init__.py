"""The rules that the state machine consults. They do no I/O and change no ticket."""
