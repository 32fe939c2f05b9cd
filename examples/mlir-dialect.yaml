# The PTO dialect of MLIR (hw-native-sys/PTOAS).
#   ptorefactor --rules mlir-dialect.yaml check
#   ptorefactor --rules mlir-dialect.yaml rename trowexpandmul trowscale
format: 1

names:
  from: [ops]
  valid: '[a-z][a-z0-9]*(?:[_.][a-z0-9]+)*'
  prefix: t

surfaces:
  ops:
    title: the ODS definitions
    files: [include/PTO/IR/PTOOps.td]
    pattern: '^def\s+\w+Op\s*:\s*\w+<\s*"(?P<name>[\w.]+)"'
    comments: c
    role: definition
  patterns:
    title: the lowering patterns
    files: &lowering [lib/PTO/Transforms/PTOToEmitC.cpp]
    # A pattern class for one op, or a pattern template that is registered for it.
    pattern: '(?:Op(?:Conversion|Rewrite)Pattern|patterns\s*\.add<\s*\w+)<\s*(?:mlir::)?(?:pto::)?(?P<name>\w+)Op\s*>'
    comments: c
  pattern-classes:
    title: the pattern classes
    files: *lowering
    pattern: '^struct\s+(?P<name>\w+)[^{;]*Op(?:Conversion|Rewrite)Pattern<\s*(?:mlir::)?pto::'
    comments: c
    column: false
  registered:
    title: the calls of patterns.add
    files: *lowering
    within: 'patterns\s*\.add<[^(]*'
    pattern: '(?P<name>\w+)(?=\s*[<>,])'
    comments: c
    column: false
  manual:
    title: the manual's sections
    files: [docs/PTO_IR_manual.md]
    within: '^#+ [^\n]*'
    pattern: '`pto\.(?P<name>[\w.]+)`'
    comments: markdown
  opcodes:
    title: the bytecode's opcode table
    files: [tools/ptobc/generated/ptobc_opcodes_v0.h]
    # The variants of one op share an opcode, so the full names are in the lookup function.
    pattern: '\.Case\("pto\.(?P<name>[\w.]+)", OpcodeAndVariant.*'
    comments: c

relations:
  - rule: lowering-missing
    each: [ops]
    in: [patterns]
    except: [
      # PTOViewToMemref turns these into memref ops first.
      addptr, alloc_tile, bitcast, declare_tile, get_tensor_view_dim, make_tensor_view, partition_view, subset, treshape,
      # LoweringSyncToPipe turns these into flags and barriers.
      barrier_sync, record_event, wait_event,
      # The front-end pipe ops become internal ones, and reserved buffers become addresses.
      '*_initialize_pipe', '*_to_ai?', '*_from_ai?', reserve_buffer, import_reserved_buffer,
      # One pattern matches these two by name.
      '*_flag_dyn']
  - rule: lowering-unregistered
    each: [pattern-classes]
    in: [registered]
    at: source
    say: '{name} is a lowering pattern, but no patterns.add registers it, so it never runs.'
  - rule: manual-missing
    each: [ops]
    in: [manual]
    except: &internal [  # only passes create these
      bind_tile, pointer_cast, declare_tile_memref, 'initialize_l2*_pipe']
  - rule: manual-orphan
    each: [manual]
    in: [ops]
    at: source
  - rule: opcode-missing  # the other way round is no drift: the format keeps the opcodes of removed ops
    each: [ops]
    in: [opcodes]
    except: *internal

severity:
  manual-missing: warning
  opcode-missing: warning

rename:
  qualifiers: [pto]
  contexts: ['{name}\s+%\w']  # before an operand
  own_packages: [mlir]  # mlir.dialects.pto is generated from the ODS definitions
  stems:
    - {shape: 'PTO{stem}ToEmitC'}
    - {shape: '{stem}', when: path}  # test/samples/Rowexpandmul/rowexpandmul_golden.py
