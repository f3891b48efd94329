"""Which buffers alias, which ops access them, and how long they live."""
