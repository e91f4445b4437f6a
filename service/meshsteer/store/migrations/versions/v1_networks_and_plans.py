"""Create the networks and their plans."""

from alembic import op
from sqlalchemy import BigInteger, Column, Double, ForeignKey, LargeBinary, String

revision = "1"
down_revision = None


def upgrade() -> None:
    name = String().with_variant(String(collation="C"), "postgresql")
    op.create_table(
        "networks",
        Column("id", name, primary_key=True),
        Column("etag", String, nullable=False),
        Column("revision", BigInteger, nullable=False),
        Column("due_s", Double),
        Column("next_writer", String),
        Column("summary", LargeBinary, nullable=False),
        Column("state", LargeBinary, nullable=False),
    )
    op.create_table(
        "plans",
        Column("network", name, ForeignKey("networks.id", ondelete="CASCADE"), primary_key=True),
        Column("revision", BigInteger, primary_key=True),
        Column("plan", LargeBinary, nullable=False),
    )
