"""The commands that look after a home: `verify`, `gc`, `retract` and `forget`."""
