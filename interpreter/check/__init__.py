"""Runs the payload before and after it is transformed, and finds the step that changed what it does."""
