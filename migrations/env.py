"""Alembic's entry point. `app.store.migrate` hands it a connection with an open transaction."""

from alembic import context

context.configure(connection=context.config.attributes["connection"])
context.run_migrations()
