"""Refusals and notes, progress, threads, files and compiling: what every other package builds on."""
