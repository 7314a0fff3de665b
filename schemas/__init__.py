"""What all packages agree on: the public tables, records, settings, and how a table or a stage is declared.

Work on recipes belongs in `cleaning`, and knowledge of a home in `warehouse`.
"""
