"""Whose report it is, and how it looks."""

from pathlib import Path
from typing import Literal

from pydantic import field_validator

from exceedance.config.base import File, Settings

LOGO_TYPES = {".png": "image/png", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".svg": "image/svg+xml"}
MAX_LOGO_BYTES = 2 * 2**20


class Presentation(Settings):
    organisation: str | None = None
    logo: File | None = None
    #: A Jinja template that takes the place of report.html, and usually extends it.
    template: File | None = None
    pdf: bool = False
    paper: Literal["A4", "letter"] = "A4"

    @field_validator("logo")
    @classmethod
    def _fits_in_a_page(cls, logo: File | None) -> File | None:
        if logo and Path(logo.name).suffix.lower() not in LOGO_TYPES:
            raise ValueError(f"{logo.name} is not a PNG, JPEG or SVG file. Save the logo as one")
        if logo and logo.path.is_file() and logo.path.stat().st_size > MAX_LOGO_BYTES:
            raise ValueError(f"{logo.name} is over 2 MiB, and every page holds a copy. Save a smaller one")
        return logo
