"""Which operators a change of Paddle's source can affect. Nothing is built, imported or run."""
