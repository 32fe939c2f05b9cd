"""C++: its tokens and directives, its macros, and its declarations."""
