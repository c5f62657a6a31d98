"""Charts, pages and the workbook. This package reads result tables and computes no statistic."""
