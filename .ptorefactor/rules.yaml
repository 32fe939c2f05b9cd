# This project's own rule ids. `make lint` checks them.
names:
  from: [catalog]
  valid: '[a-z]+(?:-[a-z]+)+'

surfaces:
  catalog:
    title: the catalog
    files: [ptorefactor/rules/catalog.yaml]
    pattern: '^(?P<name>[a-z-]+):$'
    role: definition
  checks:
    title: the checks
    files: ['ptorefactor/checks/*.py']
    within: '^@check\(\s*"[^"]*'
    pattern: '(?P<name>[a-z]+(?:-[a-z]+)+)'
  relations:
    title: the shipped relations
    files: [ptorefactor/rules.yaml]
    pattern: '^  - rule: (?P<name>[a-z-]+)'
  reference:
    title: the rule reference
    files: [docs/rules.md]
    pattern: '^## (?P<name>[a-z-]+)$'
  firing:
    title: the cases that fire
    files: [tests/rule_cases.py]
    pattern: '^fires\("(?P<name>[a-z-]+)"'
  sparing:
    title: the near misses
    files: [tests/rule_cases.py]
    pattern: '^spares\("(?P<name>[a-z-]+)"'

relations:
  - rule: rule-idle
    each: [catalog]
    in: [checks, relations]
    except: [baseline-stale, exemption-unused]  # the engine reports these itself
  - {rule: rule-undocumented, each: [catalog], in: [reference]}
  - {rule: rule-untested, each: [catalog], in: [firing]}
  - {rule: rule-untested, each: [catalog], in: [sparing]}
  - {rule: rule-unknown, each: [checks, relations, reference, firing, sparing], in: [catalog], at: source}
