"""Audits a URL check: can an input pass it, and yet send a consumer elsewhere?"""
