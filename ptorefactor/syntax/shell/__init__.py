"""Shell: scripts, the steps of workflows, and commands quoted in pages."""
