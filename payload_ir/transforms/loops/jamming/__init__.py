"""Unroll-and-jam: `layout` says what runs when, `carried` and `legality` whether it may, and `driver` builds it."""
