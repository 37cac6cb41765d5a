"""Starting other processes."""

import subprocess

# As `creationflags`, this stops Windows from opening a console for the child. Elsewhere it is no flag at all.
NO_CONSOLE: int = getattr(subprocess, "CREATE_NO_WINDOW", 0)
