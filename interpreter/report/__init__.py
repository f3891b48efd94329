"""Records what a run did, step by step, and shows it: as JSON, as a page, in a terminal and in a notebook."""
