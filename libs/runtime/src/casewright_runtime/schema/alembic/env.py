"""Alembic's entry point. `upgrade` hands it a connection whose search path is the schema."""

from alembic import context

context.configure(connection=context.config.attributes["connection"])
context.run_migrations()
