"""The transform ops: thin wrappers over payload_ir.transforms."""
