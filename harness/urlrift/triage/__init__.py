"""Disagreements in, one finding per cause out."""
