"""CMake: its commands, and the lists that they build up."""
