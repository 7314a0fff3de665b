"""Runs a build: snapshot, stages, write the version, check it, publish it. `build.py` has the outline."""
