"""The Tree arrays, growing them, and sending rows down them."""
