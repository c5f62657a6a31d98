"""Whose report it is, and how it looks."""

from exceedance.config.base import File, Settings


class Presentation(Settings):
    organisation: str | None = None
    logo: File | None = None
    template: File | None = None
    pdf: bool = False
