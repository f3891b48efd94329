"""The `transform.structured.*` ops."""
