"""Expected deaths and limits by each method, the counts against them, and their totals."""
