"""Drift checker and codemods. The Python API is in `ptorefactor.api`."""

__version__ = "0.2.0"
