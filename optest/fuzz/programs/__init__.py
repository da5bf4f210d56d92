"""`optest fuzz --programs`: draw short programs, and find what goes wrong between operators."""
