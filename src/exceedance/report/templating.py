"""Render a template. Every template runs in Jinja's sandbox and escapes what it prints, a user's own included."""

import base64
import traceback
from pathlib import Path
from typing import Any

from jinja2 import FileSystemLoader, StrictUndefined, TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment
from markupsafe import Markup

from exceedance import __version__
from exceedance.config.base import File
from exceedance.config.presentation import LOGO_TYPES
from exceedance.config.project import Project
from exceedance.core.errors import InputError
from exceedance.core.text import decode

TEMPLATES = Path(__file__).parent / "templates"


def render(name: str, project: Project, own: File | None = None, **context: Any) -> str:
    """Render the template of that name, or the user's own in its place."""
    environment = ImmutableSandboxedEnvironment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["asset"] = _asset
    environment.filters["css_text"] = _css_text
    context |= {
        "project_title": project.title,
        "organisation": project.report.organisation,
        "logo": _data_url(project.report.logo),
        "paper": project.report.paper,
        "pdf": project.report.pdf,
        "version": __version__,
    }
    if own is None:
        return environment.get_template(name).render(context)
    try:
        return environment.from_string(decode(own.path.read_bytes())).render(context)
    except (TemplateError, TypeError, ValueError, ArithmeticError, RecursionError) as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == "<template>"]
        line = getattr(error, "lineno", None) or (lines[-1] if lines else None)
        raise InputError(
            f"{own.name}{f', line {line}' if line else ''}: the template failed: {type(error).__name__}: {error}.\n"
            'Correct it, or start from {% extends "report.html" %} and override one block.'
        ) from None


def _asset(name: str) -> Markup:
    """One of the package's style sheets or scripts, to be placed in the page as it is."""
    return Markup({path.name: path for path in TEMPLATES.iterdir()}[name].read_text(encoding="utf-8"))


def _css_text(text: str) -> str:
    """The inside of a CSS string, where HTML's escapes mean nothing."""
    return "".join(letter if letter.isalnum() else f"\\{ord(letter):06x}" for letter in text)


def _data_url(logo: File | None) -> str:
    if logo is None:
        return ""
    return (
        f"data:{LOGO_TYPES[Path(logo.name).suffix.lower()]};base64,{base64.b64encode(logo.path.read_bytes()).decode()}"
    )
