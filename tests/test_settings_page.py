"""docs/settings.md lists every setting. `python -m tests.test_settings_page` rewrites it."""

import json
from pathlib import Path

from followlens.settings import Settings

PAGE = Path(__file__).parent.parent / "docs/settings.md"
INTRODUCTION = """\
# Settings

A setting comes from the first of these that has it:

1. a command's option, such as `--topics 50`;
2. a variable, such as `FOLLOWLENS_TOPICS=50` (write lists and tables as JSON);
3. `followlens.toml` in the working folder, such as `topics = 50`;
4. `followlens.toml` in the home.

`FOLLOWLENS_DEBUG=1` shows the traceback behind an error.
"""


def page():
    sections = {}
    for name, field in Settings.model_fields.items():
        groups = [group for group in Settings.__mro__ if name in getattr(group, "model_fields", ())]
        title = groups[-1].__name__.removesuffix("Settings") or "Places"
        default = field.get_default(call_default_factory=True)
        shown = "" if default in (None, [], {}) else f"`{json.dumps(default, default=str)}`"
        assert field.description, name
        sections.setdefault(title, []).append(f"| `{name}` | {shown} | {field.description} |\n")
    header = "| Setting | Default | Meaning |\n|---|---|---|\n"
    titles = sorted(sections, key=lambda title: (title != "Places", title))
    return INTRODUCTION + "".join(f"\n## {t}\n\n{header}{''.join(sections[t])}" for t in titles)


def test_the_page_is_current():
    assert PAGE.read_text() == page()


if __name__ == "__main__":
    PAGE.write_text(page())
