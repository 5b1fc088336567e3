"""Asks one question of some subjects: the search, the workers, and the loop between them."""
