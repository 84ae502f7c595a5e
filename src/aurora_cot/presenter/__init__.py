"""A result in words for a person. The terminal, the page and the downloads all read `Summary`."""

from aurora_cot.presenter.summary import Summary

__all__ = ["Summary"]
