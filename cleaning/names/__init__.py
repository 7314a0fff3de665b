"""The five stages that learn names from the corpus: compounds, nouns, stems, typos and synonyms.

Each has a module of its name, and two modes. *Unguarded*, it follows the thesis that the project starts from
(Bravin 2020). *Guarded*, the default, it changes only names that the lexicon does not know, asks for more
evidence, and turns a doubtful merge into a suggestion. A *product* is a food that the lexicon knows.
"""
