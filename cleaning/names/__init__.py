"""The five stages that learn names from the corpus: compounds, nouns, stems, typos and synonyms.

Each has a module of its name. Unguarded, it is the thesis's method. *Guarded*, as by default, it changes only
names that the lexicon does not know, asks for more evidence, and turns a doubtful merge into a suggestion.
"""
