"""What each op does when it runs, by dialect."""

from payload_ir.execution.semantics import interfaces  # noqa: F401 - its models belong to no dialect
