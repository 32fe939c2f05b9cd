# Both hooks run on every commit: a filtered hook would miss one that only deletes files or moves a symlink.
- id: ptorefactor
  name: ptorefactor (new drift)
  description: Stops the drift that this commit, or this range of commits, adds.
  entry: ptorefactor check --hook
  args: [--strict]
  language: python
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: '3.2.0'

- id: ptorefactor-all
  name: ptorefactor (all drift)
  description: Stops all drift that the baseline does not accept.
  entry: ptorefactor check --staged
  args: [--strict]
  language: python
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: '3.2.0'
