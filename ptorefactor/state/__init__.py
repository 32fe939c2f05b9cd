"""The files that ptorefactor keeps in a repository: the ledger and the baseline."""
