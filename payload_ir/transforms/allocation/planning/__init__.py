"""Memory planning: the temporaries of a function become views of one arena, and take turns at its bytes.

`temporaries` finds the buffers that can be planned, which leaves out those in `escapes`, and `lifetimes` says which are
alive together. `layout` makes the `plan` from `pools` of slots and their `placement`. Then `arenas`, `stack` and
`rewriting` change the program. `driver` runs these steps, and `explanations` puts the plan into words.
"""
