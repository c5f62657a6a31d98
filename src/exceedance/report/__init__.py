"""Charts, pages and workbooks, drawn from the result tables."""
