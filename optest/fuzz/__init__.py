"""`optest fuzz`: search a sweep for failing inputs, and shrink them. See docs/running.md."""
