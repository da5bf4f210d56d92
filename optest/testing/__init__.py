"""The front end for unittest and pytest: the classes that a case derives from."""
