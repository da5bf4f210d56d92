"""Records in; files, tables and messages out. Nothing here needs Paddle."""
