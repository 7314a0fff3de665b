"""Only the name that the tests of histories still import. It is about to go."""

STAGES = ()
