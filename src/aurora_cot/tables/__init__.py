"""Reads a user's file of questions: CSV, TSV, xlsx, JSON, JSON Lines or one question a line."""

from aurora_cot.tables.reader import read_rows, rows_of
from aurora_cot.tables.row import Row, TableOptions, as_list

__all__ = ["Row", "TableOptions", "as_list", "read_rows", "rows_of"]
