"""The study's file format and its migrations."""
