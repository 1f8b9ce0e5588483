! Programs may name this vocabulary. Its methods are in math.
IN: math.integers
