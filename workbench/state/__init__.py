"""What the window shows, apart from its widgets: the open study, the selection, results and jobs."""
