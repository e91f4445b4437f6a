"""The tables as they are now. A change here, or to a stored document, needs a migration."""

from sqlalchemy import BigInteger, Column, Double, ForeignKey, LargeBinary, MetaData, String, Table

metadata = MetaData()

# Byte order, so that both databases page alike.
_Id = String().with_variant(String(collation="C"), "postgresql")

networks = Table(
    "networks",
    metadata,
    Column("id", _Id, primary_key=True),
    Column("etag", String, nullable=False),
    Column("revision", BigInteger, nullable=False),
    Column("due_s", Double),
    Column("next_writer", String),
    Column("summary", LargeBinary, nullable=False),
    Column("state", LargeBinary, nullable=False),
)

plans = Table(
    "plans",
    metadata,
    Column("network", _Id, ForeignKey("networks.id", ondelete="CASCADE"), primary_key=True),
    Column("revision", BigInteger, primary_key=True),
    Column("plan", LargeBinary, nullable=False),
)
