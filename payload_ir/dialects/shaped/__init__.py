"""What the tensor and memref dialects share. It is no dialect itself."""
