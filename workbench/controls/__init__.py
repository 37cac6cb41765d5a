"""What the panels, pages and dialogs are built from."""
