"""The ops that make, place and free buffers."""
