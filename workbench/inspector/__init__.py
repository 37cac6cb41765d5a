"""The cards and tabs around the canvas."""
