"""Readings in, graded disagreements out. Pure: nothing here runs a parser under test."""
