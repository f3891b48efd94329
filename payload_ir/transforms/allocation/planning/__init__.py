"""Memory planning: the temporaries of a function become views of one arena, and take turns at its bytes.

`temporaries` finds the buffers that can be planned, `lifetimes` says which are alive together, `placement` gives them
offsets, and `arenas` and `rewriting` change the program. `driver` runs these steps; `explanations` words the `plan`.
"""
