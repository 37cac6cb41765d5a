"""The pages that take the canvas's place."""
