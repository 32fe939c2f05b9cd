# The conventions of pto-isa. docs/rules-format.md describes every key.
format: 1
detect: [docs/isa/manifest.yaml, include/pto/common/pto_instr.hpp, include/pto/pto-inst.hpp]
repository: true
measured: ['include/pto/costmodel/**/formula_params.csv', 'tests/costmodel/**']

names:
  from: [intrinsics, manifest]
  valid: '[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)*'
  prefix: T
  namespace: pto
  namespaces:
    comm: '(?<![A-Za-z])comm(?![a-z])'
  whole_words: 'fp[0-9]'  # tmov_fp16 is TMOV on half floats

surfaces:
  manifest:
    title: the manifest
    files: [docs/isa/manifest.yaml]
    read: records
    key: instructions
    name: instruction
    required: [category, summary_en, summary_zh, diagram_template]
    namespace: pto
    exact: true
  intrinsics:
    title: the public intrinsics
    files: [include/pto/common/pto_instr.hpp, include/pto/comm/pto_comm_inst.hpp]
    read: cpp-functions
    markers: [PTO_INST]
    match: '(?P<name>[A-Z][A-Z]\w*)(?<!_IMPL)'
    follow_includes: true
    role: definition
  costmodel:
    title: the cost model's intrinsics
    files: [include/pto/costmodel/pto_instr.hpp]
    read: cpp-functions
    markers: [PTO_INST]
    match: '(?P<name>[A-Z][A-Z]\w*)(?<!_IMPL)'
    follow_includes: true
    role: definition
    exact: true
  ops:
    title: the Op enum
    files: [include/pto/common/event.hpp]
    read: cpp-enum
    enum: Op
    follow_includes: true
    ignore: [OP_COUNT]
    exact: true
    append: true  # so that no enumerator changes its value
  pipes:
    title: the pipe table
    files: [include/pto/common/event.hpp]
    pattern: '\bPTO_DEFINE_OP_PIPE\s*\(\s*(?:pto\s*::\s*)?Op\s*::\s*(?P<name>\w+)\s*,\s*(?P<pipe>\w+)\s*\)[ \t]*;?'
    comments: c
    follow_includes: true
    exact: true
    append: true
  opcodes:
    title: the PtoOpcode enum
    files: [include/pto/costmodel/lightweight_costmodel.hpp]
    read: cpp-enum
    enum: PtoOpcode
    follow_includes: true
    column: false
    append: true
  opcode-names:
    title: the names in PtoOpcodeToString
    files: [include/pto/costmodel/lightweight_costmodel.hpp]
    within: 'PtoOpcodeToString\s*\(.*?\}'
    pattern: '"(?P<name>\w+)"'
    size: 'PtoOpcodeToString[^;]*?std::array<[^,;]*,\s*(\d+)>'
    comments: c
    column: false
    append: true
  opcode-list:
    title: PTO_PERF_SIM_OPCODE_LIST
    files: [include/pto/costmodel/perf_sim/costmodel_provider.hpp]
    pattern: '\bX\s*\(\s*(?P<name>[A-Z]\w+)\s*\)'
    comments: c
    column: false
  opcode-strings:
    title: the opcode strings of the cost model and the documentation tools
    files: ['include/pto/costmodel/**/{latency,vf_costmodel}.hpp', 'docs/tools/*.py']
    pattern: '(?<!\()["''](?P<name>T[A-Z][A-Z0-9_]+)["'']'
    ignore: [TODO, TF32]
    role: use
    optional: true
    column: false
  formulas:
    title: the cost formulas
    files: ['include/pto/costmodel/**/formula_params.csv']
    pattern: '^(?P<name>[A-Z]\w+),.*'
    column: false

  backend-headers:
    title: the backend headers
    files: ['include/pto/{npu,cpu,comm,common/arch}/**/*.{h,hpp}']
    read: path
    role: definition
    column: false
  includes:
    title: the backend include lists
    files: [include/pto/common/pto_instr_impl.hpp, include/pto/comm/pto_comm_instr_impl.hpp, 'include/pto/npu/*/header.hpp']
    pattern: '^[ \t]*#[ \t]*include[ \t]*["<](?P<name>[^">\n]+)[">]'
    match: '(?:.*/)?(?P<name>\w+)\.\w+'
    comments: c
    column: false
  shared-implementations:
    title: the implementations in shared headers
    files: ['include/pto/{npu,cpu,comm,common/arch}/**/*.{h,hpp}', include/pto/common/cpu_stub.hpp]
    read: cpp-functions
    markers: [PTO_INTERNAL, AICORE, inline]
    match: '(?P<name>\w+)_IMPL'
    role: definition
    optional: true
    column: false
  cpu-macros:
    title: the CPU backend's element macros
    files: [include/pto/cpu/ElementTileOp.h]
    pattern: '^[ \t]*(?:BINARY|UNARY)_OP_DEF\s*\(\s*(?P<name>\w+)\s*\);?'
    match: '(?P<stem>\w+)'
    comments: c
    role: definition
    optional: true
    column: false
  cpu-ops:
    title: the ElementOp enum
    files: [include/pto/cpu/ElementOp.h]
    read: cpp-enum
    enum: ElementOp
    match: 'OP_(?P<stem>\w+)'
    optional: true
    column: false
    append: true
  cpu-kernels:
    title: the CPU backend's element kernels and traits
    files: [include/pto/cpu/ElementOp.h, include/pto/cpu/TBinSOps.hpp]
    pattern: '^template\s*<[^;{}]*?\bstruct\s+\w+<[^<>]*ElementOp::(?P<name>\w+)\s*>[^;{}]*\{'
    match: 'OP_(?P<stem>\w+)'
    block: true
    comments: c
    role: definition
    optional: true
    column: false

  pages:
    title: the English pages
    files: ['docs/isa/*.md', 'docs/isa/comm/*.md']
    exclude: ['**/*_zh.md']
    read: path
    ignore: &not-instructions [README, conventions, communication-runtime]
    exact: true
  pages-zh:
    title: the Chinese pages
    files: ['docs/isa/*_zh.md', 'docs/isa/comm/*_zh.md']
    read: path
    match: '.*/(?P<name>[^/]+)_zh\.md'
    ignore: *not-instructions
  grouped-pages:
    title: the grouped pages
    files: ['docs/isa/tile/ops/*/*.md', 'docs/isa/system/ops/*.md', 'docs/menu/*.md']
    read: path
    match: '.*/(?P<name>[^/]+?)(?:_zh)?\.md'
  figures:
    title: the figures
    files: ['docs/figures/isa/*.svg']
    read: path
    match: '.*/(?P<name>[^/]+?)(?:_mode[0-9]+|_idx)?\.svg'
    exact: true
  nav:
    title: the site's nav
    files: [docs/mkdocs/mkdocs.yml]
    read: nav
    match: 'docs/isa/(?:comm/)?(?P<name>[^/]+)\.md'
    ignore: *not-instructions
    mirrors: [category]
    fill: true
  index:
    title: the index
    files: [docs/isa/README.md, docs/isa/README_zh.md]
    read: markdown
    match: &upper '(?P<name>[A-Z][A-Z]\w+)'
    mirrors: [category, '', 'summary_{language}']
    copies: true
    fill: true
    exact: true
  overview:
    title: the overview table
    files: [docs/PTOISA.md, docs/PTOISA_zh.md]
    read: markdown
    match: *upper
    mirrors: [category, '', 'summary_{language}']
    copies: true
    fill: true
    exact: true
  comm-index:
    title: the communication index
    files: [docs/isa/comm/README.md, docs/isa/comm/README_zh.md]
    read: markdown
    match: *upper
    copies: true
    column: false
  matrix:
    title: the family matrix
    files: ['docs/mkdocs/src/manual/appendix-d-instruction-family-matrix{,_zh}.md']
    read: markdown
    match: *upper
    mirrors: [category, '', diagram_template, operands]
    size: '(?m)^\| *(?:Total|总计|(?P<group>[^|\n]+?)) *\| *(?P<count>\d+) *\|[ \t]*\r?$'
    copies: true
    fill: true
    exact: true
  support:
    title: the support table
    files: [include/README.md, include/README_zh.md]
    read: markdown
    match: *upper
    copies: true
    fill: true
    exact: true
  site-pages:
    title: the site generator's page lists
    files: [docs/mkdocs/gen_pages.py]
    pattern: '^[ \t]*(?:\((?=.*\),))?["''](?P<name>docs/isa/[^"''\n]+\.md)["''](?:,.*\))?(?=,[ \t]*$)'
    match: '.*/(?P<name>[^/]+?)(?:_zh)?\.md'
    optional: true
    column: false

  test-folders:
    title: the test folders
    files: ['tests/**/testcase/**']
    read: path
    match: '.*/testcase/(?P<name>[^/.]+)(?=/|$)'
  test-lists:
    title: the CMake test lists
    files: ['tests/**/testcase/CMakeLists.txt']
    read: cmake-list
    variables: [ALL_TESTCASES, OPT_IN_TESTCASES]
    copies: true
  auto-mode-lists:
    title: the lists of tests that auto mode skips
    files: ['tests/**/testcase/CMakeLists.txt']
    read: cmake-list
    variables: [AUTO_MODE_WHITELIST]
    optional: true
    column: false
  test-runs:
    title: the run scripts
    files: ['tests/*.sh', '*.sh', '.github/workflows/*.{yml,yaml}', '.gitcode/**/*.{yml,yaml,sh}']
    read: runs
    match: '(?:comm/)?(?P<name>\w+)'

relations:
  - rule: manifest-missing
    each: [intrinsics]
    in: [manifest]
    namespace: pto
    say: '{name} is a public intrinsic in {file}, but the manifest has no entry for it. Add one.'
  - rule: intrinsic-missing
    each: [manifest]
    in: [intrinsics]
    except: [SETHF32MODE, SETTF32MODE]  # documented modes with no C++ form
    at: source
    say: '{name} is in the manifest, but no public intrinsic has that name. Declare it, or remove the entry.'
  - rule: manifest-invalid
    unique: [manifest]
  - rule: header-signature
    each: [costmodel]
    in: [intrinsics]
    at: source
  - rule: name-unknown
    each: [opcodes, opcode-list, opcode-strings, formulas]
    in: [intrinsics, manifest]
    except: [TLOADCONV]  # a pseudo-opcode
    at: source
  - rule: name-unknown
    each: [pipes]
    in: [ops]
    at: source
  - rule: name-unknown
    each: [index, overview, comm-index, matrix, support]
    in: [intrinsics, manifest, pages]
    at: source

  - rule: op-missing
    each: [intrinsics]
    in: [ops]
    namespace: pto
    strip: [_ACC, _BIAS, _MX, _FP, _INPLACE, _EXPAND]  # variants share their base's Op
    append: &data-paths [_VEC, _MAT, _ACC, _V2V, _V2M, _M2B, _M2L, _M2R, _M2S, _M2LR, _A2V, _A2M]
    except: [  # these record no event
      TASSIGN, TSYNC, SYNCALL, TPRINT, TSUBVIEW, TGET_SCALE_ADDR, 'SET_QUANT_*', TPUSH, TPOP, TALLOC, TFREE,
      TPREFETCH_ASYNC, TADDC, TSUBC, TADDSC, TSUBSC]
    say: '{name} is a public intrinsic in {file}, but enum Op has no enumerator for it. Add `{name},` before OP_COUNT.'
  - rule: op-orphan
    each: [ops]
    in: [intrinsics, manifest]
    strip: *data-paths
    except: [SCALAR, VECTOR]  # generic
    at: source
    say: 'Op::{name} is in enum Op, but no instruction has that name. Remove it, or correct its spelling.'
  - rule: pipe-missing
    each: [ops]
    in: [pipes]
    say: >-
      Op::{name} is in enum Op but not in the pipe table, so it falls back silently to PIPE_ALL.
      Add `PTO_DEFINE_OP_PIPE(Op::{name}, PIPE_...);` here, with its pipe.
  - rule: pipe-duplicate
    unique: [pipes]
  - rule: opcode-order
    same_order: [opcodes, opcode-names]

  - rule: page-missing
    each: [manifest, intrinsics]
    in: [pages]
    at: source
    say: '{name} is in {source}, but has no page. Write {spelled}.md beside the other instruction pages.'
  - rule: page-orphan
    each: [pages]
    in: [intrinsics, manifest]
    strip: [_DN, _HIF4]  # supplements to a base instruction
    at: source
  - rule: figure-missing
    each: [manifest]
    in: [figures]
    at: source
    say: '{name} is in the manifest, but has no figure. Add docs/figures/isa/{spelled}.svg.'

  - rule: nav-missing
    each: [pages]
    in: [nav]
    only: [intrinsics, manifest]
    say: '{file} is the page of {name}, but the nav omits it. Add `- {spelled}: {file}` here.'
  - rule: index-missing
    each: [manifest]
    in: [index]
  - rule: index-missing
    each: [manifest]
    in: [overview]
  - rule: index-missing
    each: [manifest]
    in: [matrix]
  - rule: index-missing
    each: [intrinsics]
    in: [support]
  - rule: index-missing
    each: [intrinsics]
    in: [comm-index]
    namespace: comm
  - rule: index-duplicate
    unique: [index, overview, support, nav]
  - rule: index-duplicate
    unique: [matrix]
    whole: true  # one row for each operand form

headers:
  entry: include/pto/pto-inst.hpp
  library: ['include/**', 'pkg_inc/**']
  sources: ['**']
  include_dirs: [include, pkg_inc]
  internal: [pkg_inc]
  own_includes: ['pto/**']
  generated: ['**/*_generated.hpp', '**/*Generated.h']
  attributes: [PTO_INTERNAL, PTO_INST, AICORE, PTO_INLINE, '__[a-z][a-z0-9]*__', 'OP_(?:NAME|TYPE)\s*\([^()]*\)']
  api: intrinsics
  stand_ins: [costmodel]
  suffix: _IMPL
  dispatch: '\bMAP_INSTR_IMPL\w*\s*\(\s*(?:(?:true|false)\s*,\s*)?(\w+)|\b([A-Z]\w+)_IMPL\b'
  forwards: {TRECIP: TDIVS}
  enums: {Op: ops}
  called: '(?!TEST|TYPED_TEST|TORCH_)T[A-Z][A-Z0-9_]+'
  backends:
    a2a3:
      builds: [__cplusplus=201703L __NPU_ARCH__=2201 MEMORY_BASE __CCE_AICORE__ __DAV_VEC__ __DAV_CUBE__ _DEBUG]
      folders: ['include/pto/{npu,comm}/a2a3/**']
    a5:
      builds: [__cplusplus=201703L __NPU_ARCH__=3510 REGISTER_BASE __CCE_AICORE__ __DAV_VEC__ __DAV_CUBE__ _DEBUG]
      folders: ['include/pto/{npu,comm}/a5/**']
    a6:
      builds: [__cplusplus=201703L __NPU_ARCH__=9201 __CCE_AICORE__ __DAV_VEC__ __DAV_CUBE__ _DEBUG]
      folders: ['include/pto/npu/a6/**']
    kirin9030:
      builds: [__cplusplus=201703L __NPU_ARCH__=3113 __CCE_AICORE__ __DAV_VEC__ __DAV_CUBE__ _DEBUG]
      folders: ['include/pto/npu/kirin9030/**']
    kirinX90:
      builds: [__cplusplus=201703L __NPU_ARCH__=3003 __CCE_AICORE__ __DAV_VEC__ __DAV_CUBE__ _DEBUG]
      folders: ['include/pto/npu/kirinX90/**']
    kirinDev0000:
      builds: [__cplusplus=201703L __NPU_ARCH__=5101 __CCE_AICORE__ __DAV_VEC__ __DAV_CUBE__ _DEBUG]
      folders: ['include/pto/npu/kirinDev0000/**']
    cpu:
      builds: [__cplusplus=202002L __CPU_SIM _DEBUG]
      folders: ['include/pto/cpu/**']
    costmodel:
      builds: [__cplusplus=202002L __COSTMODEL __NPU_ARCH__=2201 _DEBUG, __cplusplus=202002L __COSTMODEL __NPU_ARCH__=3101 _DEBUG]

support:
  table: support
  columns: {CPU: cpu, Costmodel: costmodel, A2: a2a3, A3: a2a3, A5: a5, Kirin: kirin9030}
  unproven: [Costmodel]  # a reachable implementation does not prove a cost model
  present: {en: 'Yes', zh: 是}
  absent: [TODO, 'No', 否]

languages:
  main: en
  other: zh
  suffix: _zh
  script: '[一-鿿]'
  switch: '(?i)english|chinese|中文|英文|\b(?:en|zh)\b'
  translated: ['docs/isa/*.md', 'docs/isa/comm/*.md', 'docs/isa/tile/**/*.md']

pages:
  surfaces: [pages, pages-zh, grouped-pages]
  reference: manifest
  figures: figures
  markers: [PTO_INST, PTO_INTERNAL]
  sections:
    AS Level 1 (SSA): '(?:IR|AS) Level 1'
    AS Level 2 (DPS): '(?:IR|AS) Level 2'

links:
  files: ['**/*.md']
  cited: ['include/pto/**/*.{h,hpp}']

site:
  nav: nav
  generator: docs/mkdocs/gen_pages.py
  published_prefixes: [PUBLISHED_MD_PREFIXES]
  published_files: [PUBLISHED_MD_EXACT]
  writes: '(?:out_path\s*=|\.open\s*\()\s*["''](?P<name>[^"'']+\.md)["'']'

tests:
  lists: test-lists
  runs: test-runs
  mentions: ['**/*.md', '**/*.sh']
  everything: all
  opt_in: [OPT_IN_TESTCASES]
  generator: gen_data.py
  golden: ['test_suite_name|\w*GoldenDir', '\w*Read\w*File\w*|ifstream|fread']  # finds its folder, and reads from it
  runners:
    run_st.py:
      platform: [-v, --soc-version]
      test: &test [-t, --testcase]
      filter: &filter [-g, --gtest_filter]
      suites: &npu
        a3: &a3 tests/npu/a2a3/src/st/testcase
        a3/comm: &a3-comm tests/npu/a2a3/comm/st/testcase
        a5: &a5 tests/npu/a5/src/st/testcase
        a5/comm: &a5-comm tests/npu/a5/comm/st/testcase
        a6: &a6 tests/npu/a6/src/st/testcase
        kirin9030: &kirin9030 tests/npu/kirin9030/src/st/testcase
        kirinX90: &kirinX90 tests/npu/kirinX90/src/st/testcase
        kirinDev0000: &kirinDev0000 tests/npu/kirinDev0000/src/st/testcase
    build_st.py:
      platform: [-v, --soc-version]
      test: *test
      suites: *npu
      only_builds: true
    run_cpu.py:
      test: *test
      filter: *filter
      suites:
        '': &cpu tests/cpu/st/testcase
    run_costmodel.py:
      platform: [--suite]
      test: *test
      filter: *filter
      suites:
        '': tests/costmodel/st/testcase
        st: tests/costmodel/st/testcase
        st_fit: tests/costmodel/st_fit/testcase
        st_a5: tests/costmodel/st_a5/testcase
        st_a5_fit: tests/costmodel/st_a5_fit/testcase
  must_run:
    tests/run_st.sh: [*a3, *a5, *kirin9030]
  backends:
    *a3 : a2a3
    *a3-comm : a2a3
    *a5 : a5
    *a5-comm : a5
    *a6 : a6
    *kirin9030 : kirin9030
    *kirinX90 : kirinX90
    *kirinDev0000 : kirinDev0000
    *cpu : cpu

rename:
  qualifiers: [pto]
  contexts:
    - '(?:\s-t|--test\w*)[ =]'  # the test to run
    - '{name}\s+%\w'  # assembly, before an operand
  outside: [AscendC, std]
  review: ['{name}Mode']  # public types, which downstream code spells out
  stems:
    - {shape: '{stem}Op', when: private}
    - {shape: 'OP_{stem}', when: sole-user}
  legacy:
    files: ['docs/**/*.md', 'docs/tools/*.py']
    headers: [legacy name, 历史名称]
    summary: 'summary_{language}'
    sentences: [rename legacy, 接口重命名]
    clause: '`(\w+)` ?(?:to|改为) ?`(\w+)`'
    joiner: ',? and |, |，|、'
