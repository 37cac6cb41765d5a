"""One record for each command: its text, shortcut, handler and when it is enabled."""
