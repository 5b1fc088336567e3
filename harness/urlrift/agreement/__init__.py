"""The question of `fuzz` and `scan`: do the parsers read a case alike?"""
