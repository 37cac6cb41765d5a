"""The application, its main window and its status bar."""
