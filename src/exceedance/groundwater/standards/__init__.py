"""Protection standards, and each well's level against them."""
