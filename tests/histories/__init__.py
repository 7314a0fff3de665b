"""Random histories of ordinary commands, played against a simple model of what a home should hold."""
