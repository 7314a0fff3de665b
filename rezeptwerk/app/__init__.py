"""The application: stage list, runner, command line and embedded sample. Internal."""
