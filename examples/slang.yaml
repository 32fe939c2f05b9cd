# Slang's capability atoms (shader-slang/slang).
#   ptorefactor --rules slang.yaml check
#   ptorefactor --rules slang.yaml rename cooperative_vector coop_vector
format: 1

names:
  from: [definitions]
  spellings: exact  # spirv_1_0 and SPIRV_1_0 are two atoms

surfaces:
  definitions:
    title: the capability definitions
    files: [source/slang/slang-capabilities.capdef]
    pattern: '^[ \t]*(?:def|alias)\s+(?P<name>\w+)[^;]*;'
    comments: c
    role: definition
  guide:
    title: the user guide's capability reference
    files: ['docs/user-guide/a*-reference-capability-atoms.md']  # its number has changed over time
    pattern: '^`(?P<name>\w+)`[ \t]*$(?:\n{1,2}>.*)*'
    comments: markdown
  command-line:
    title: the command-line reference
    files: [docs/command-line-slangc-reference.md]
    within: '^## capability\s.*?(?=^## |\Z)'
    pattern: '^\* `(?P<name>\w+)`.*'
    ignore: [Invalid]  # the enum's zero, which the generator lists too

relations:
  - rule: guide-missing
    each: [definitions]
    in: [guide]
    except: ['_*']  # internal
  - rule: guide-orphan
    each: [guide]
    in: [definitions]
    at: source
  - rule: command-line-missing
    each: [definitions]
    in: [command-line]
    # The generator, slang-options.cpp, skips every spirv_1_* and writes one summary line for them all.
    except: ['_*', 'spirv_1_*']
  - rule: command-line-orphan
    each: [command-line]
    in: [definitions]
    at: source
  - rule: capability-duplicate
    unique: [definitions, guide, command-line]

rename:
  exclude: ['external/**']  # vendored
  # Where an atom that is also a plain word, such as `subpass`, is surely the atom. Each is matched
  # against the text before the name: its path, a colon, and the start of its line.
  contexts:
    - '\.capdef:[^/]*'
    - 'Capability(?:Name|Atom)::'
    - '\[require\([^)]*'
    - '-capability[ =](?:\w+\+)*'
