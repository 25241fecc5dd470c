"""How many accounts follow anyone: what `blend` sets an account's followers against."""

from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.execute("ALTER TABLE published.listed_methods ADD following_accounts bigint")
