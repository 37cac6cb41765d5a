"""The exports that need Qt to draw them, and the list of all exports."""
