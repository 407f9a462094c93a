"""The steps of `read_table`: from bytes to cells, a header and typed columns."""
