"""Takes tensors to buffers: decide what may happen in place, copy the rest, then rewrite each op by its model."""
