"""A profile in the working folder."""

from pathlib import Path

import yaml


def profile_with(name="profile", **settings):
    """Changes it, and gives the option that names it."""
    path = Path(name)
    path.write_text(yaml.safe_dump(yaml.safe_load(path.read_text()) | settings))
    return f"--profile={path}"
