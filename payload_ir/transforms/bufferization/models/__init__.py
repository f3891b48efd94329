"""How the ops of each dialect bufferize. See `payload_ir.transforms.bufferization.model`."""
