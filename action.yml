name: ptorefactor
description: Fails a pull request that adds drift, and annotates it. It needs a checkout with full history.

inputs:
  base:
    description: >-
      The revision whose merge base to compare with. By default, the pull request's target, the merge queue's base,
      or the commit before a push. With none of these, all drift outside the baseline is reported.
    default: ''
  strict:
    description: Fail on warnings too.
    default: 'true'
  rules:
    description: A rules file to use in place of the repository's own or the shipped ones.
    default: ''
  working-directory:
    description: The checkout to check.
    default: .

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: '3.12'
        update-environment: false
    - name: Install ptorefactor
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/ptorefactor"
        "$RUNNER_TEMP/ptorefactor/bin/python" -m pip install --quiet "$GITHUB_ACTION_PATH"
    - uses: actions/cache@v4
      with:
        path: ${{ inputs.working-directory }}/.git/ptorefactor/cache
        key: ptorefactor-${{ runner.os }}-${{ github.sha }}
        restore-keys: ptorefactor-${{ runner.os }}-
    - name: Check for new drift
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # Values reach the script as variables, so that a branch name is never read as shell code.
      env:
        BASE: >-
          ${{ inputs.base || (github.base_ref && format('origin/{0}', github.base_ref))
          || github.event.merge_group.base_sha || (!github.event.forced && github.event.before) || '' }}
        STRICT: ${{ inputs.strict }}
        RULES: ${{ inputs.rules }}
      run: |
        arguments=(${RULES:+"--rules=$RULES"} check --format github)
        # The first push of a branch has a `before` of zeros.
        if [[ "$BASE" =~ [^0] ]]; then arguments+=("--base=$BASE"); fi
        if [[ "$STRICT" == true ]]; then arguments+=(--strict); fi
        "$RUNNER_TEMP/ptorefactor/bin/ptorefactor" "${arguments[@]}"
