"""The cards around the canvas."""
