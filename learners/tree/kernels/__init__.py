"""The compiled inner loops. They allocate nothing: callers hand them every buffer."""
