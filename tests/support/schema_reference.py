"""Makes docs/schema.md from the COMMENTs: `python -m tests.support.schema_reference`."""

import tempfile
from pathlib import Path

from followlens.local.postgres import PrivatePostgres, open_database
from followlens.settings import Settings

PAGE = Path(__file__).parents[2] / "docs/schema.md"
_INTRODUCTION = """# Schema reference

Every view and function in the schema `analytics`. [sql.md](sql.md) introduces them, and
[cookbook.md](cookbook.md) has examples. This page is made from the COMMENTs in `sql/analytics/` by
`python -m tests.support.schema_reference`."""

_VIEWS = """
SELECT relname, obj_description(oid, 'pg_class'), array(
    SELECT ARRAY[attname::text, format_type(atttypid, NULL), col_description(attrelid, attnum)]
    FROM pg_attribute WHERE attrelid = pg_class.oid AND attnum > 0 ORDER BY attnum
)
FROM pg_class WHERE relnamespace = 'analytics'::regnamespace ORDER BY relname
"""
_FUNCTIONS = """
SELECT proname, obj_description(oid, 'pg_proc'), pg_get_function_arguments(oid),
    pg_get_function_result(oid)
FROM pg_proc WHERE pronamespace = 'analytics'::regnamespace ORDER BY proname
"""


def reference(database):
    views, functions = database.query(_VIEWS), database.query(_FUNCTIONS)
    parts = [_INTRODUCTION]
    for title, objects in ("Views", views), ("Functions", functions):
        parts.append(f"{title}: " + ", ".join(f"[{name}](#{name})" for name, *_ in objects) + ".")
    parts.append("## Views")
    for name, comment, columns in views:
        lines = [f"| `{column}` | {kind} | {meaning} |" for column, kind, meaning in columns]
        table = "\n".join(["| Column | Type | Meaning |", "|---|---|---|", *lines])
        parts += [f"### {name}", comment, table]
    parts.append("## Functions")
    for name, comment, arguments, result in functions:
        result = result.replace(", ", ",\n    ").replace("(", " (\n    ").replace(")", "\n)")
        signature = f"{name}({arguments.replace('::text[]', '').replace('::text', '')})"
        parts += [f"### {name}", comment, f"```sql\n{signature}\nRETURNS {result}\n```"]
    text = "\n\n".join(parts) + "\n"
    return text.replace("timestamp with time zone", "timestamptz")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        settings = Settings.model_construct(home=Path(home))  # never the developer's own database
        try:
            with open_database(settings) as database:
                PAGE.write_text(reference(database), encoding="utf-8")
        finally:
            PrivatePostgres(settings).stop()
