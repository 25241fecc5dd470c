"""Run by `followlens.catalog.schema`, inside its transaction."""

from alembic import context

context.configure(
    connection=context.config.attributes["connection"], version_table_schema="catalog"
)
context.run_migrations()
