"""Tables and queries. Functions take the caller's session and never commit it."""
