"""Statistics on arrays: no files, frames or config."""
