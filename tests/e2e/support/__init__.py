"""Helpers of the end-to-end tests. They share no code with the program, so that each checks the other."""
