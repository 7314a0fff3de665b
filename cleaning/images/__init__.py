"""The images stage: decodes and validates photos, and finds those that show the same picture."""
