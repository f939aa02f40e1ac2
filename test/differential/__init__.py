"""Compares generated kernels on a GPU with the same source on the CPU.

docs/differential-testing.md is the manual.
"""
