"""Check whole programs: run one on each path, reduce a failure, and name the pass at fault."""
