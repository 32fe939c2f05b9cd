"""For each rule, edits to the clean sample that must make it fire, and near misses that must not."""

from typing import NamedTuple

from helpers import A3, A5, BASELINE, CPU, EVENT, INCLUDES, INTRINSICS, MANIFEST, NAV, PIPE, RULES, RUNS, STEP


class Case(NamedTuple):
    rule: str
    name: str
    edits: tuple
    path: str = ""  # where the finding is; empty for a near miss
    quote: str = ""
    also: str = ""  # other rules that the same edits rightly set off


CASES = []


def fires(rule, name, path, quote, *edits, also=""):
    CASES.append(Case(rule, name, edits, path, quote, also))


def spares(rule, name, *edits, also=""):
    CASES.append(Case(rule, name, edits, also=also))


def swap(path, old, new=""):
    return "replace", path, old, new


def more(path, text):
    return "append", path, text


def new(path, text):
    return "write", path, text


def gone(*paths):
    return "delete", *paths


def link(path, target):
    return "link", path, target


def intrinsic(name, body=""):
    return swap(INTRINSICS, "} // namespace", f"PTO_INST RecordEvent {name}(Tile& dst) {{ {body} }}\n}} // namespace")


def entry(name, summary="x"):
    fields = f'"category": "Memory", "summary_en": "{summary}", "summary_zh": "x", "diagram_template": "memory"'
    return swap(MANIFEST, '"instructions": [', f'"instructions": [{{"instruction": "{name}", {fields}}},')


def enumerator(name):
    return swap(EVENT, "    OP_COUNT", f"    {name},\n    OP_COUNT"), swap(
        EVENT, PIPE, PIPE + PIPE.replace("TADD", name)
    )


PAGE = "docs/isa/TADD.md"
OVERVIEW = "docs/PTOISA.md"
SUPPORT = "include/README.md"
OPCODES = "include/pto/costmodel/lightweight_costmodel.hpp"
COSTMODEL = "include/pto/costmodel/pto_instr.hpp"
CPU_MUL = "include/pto/cpu/TMul.hpp"
KERNEL = f"{CPU}/tadd/tadd_kernel.cpp"
FIGURE = "docs/figures/isa/TADD.svg"
ROW = "| Elementwise | [`TADD`](isa/TADD.md) | Add two tiles. |\n"
A5_ADD = '#include "pto/npu/a5/TAdd.hpp"\n'
CPU_ADD = '#include "pto/cpu/TAdd.hpp"\n'
NAV_ADD = "          - TADD: docs/isa/TADD.md\n"
A5_RUN = "python3 tests/script/run_st.py -v a5 -t tmula\n"
UNDOCUMENTED = "index-missing page-missing"
RETIRED = new(STEP, "format: 1\nrenames:\n- {step: 1, old: TPLUS, new: TADD}\n")

# fmt: off
fires("manifest-invalid", "does not parse", MANIFEST, "not valid", swap(MANIFEST, '"TADD",', '"TADD" ['))
fires("manifest-invalid", "trailing comma", MANIFEST, "JSON", swap(MANIFEST, '"src"\n', '"src",\n'))
fires("manifest-invalid", "no name", MANIFEST, "instruction", entry(""))
fires("manifest-invalid", "empty field", MANIFEST, "summary_en", swap(MANIFEST, "Add two tiles."))
fires("manifest-invalid", "repeated", MANIFEST, "TLOAD", entry("TLOAD", "Copy memory into a tile."), also="index-mismatch")
spares("manifest-invalid", "extra field", swap(MANIFEST, '"TADD",', '"TADD", "notes": [],'))

fires("manifest-missing", "new intrinsic", MANIFEST, "TPOW", intrinsic("TPOW"), *enumerator("TPOW"), also=UNDOCUMENTED)
spares("manifest-missing", "in a comment", more(INTRINSICS, "// PTO_INST RecordEvent TPOW(Tile& dst) {}\n"))
spares("manifest-missing", "helper", more(INTRINSICS, "PTO_INTERNAL void TPOW(Tile& dst) {}\n"))

fires("intrinsic-missing", "new entry", MANIFEST, "TPOW", entry("TPOW"), also=f"{UNDOCUMENTED} figure-missing")
spares("intrinsic-missing", "declaration over lines", swap(INTRINSICS, "PTO_INST RecordEvent TABS(", "PTO_INST\nRecordEvent\nTABS ("))

fires("name-case", "manifest", MANIFEST, "TAdd", swap(MANIFEST, '"TADD"', '"TAdd"'))
spares("name-case", "header's name", new("include/pto/cpu/Tadd2.hpp", ""), swap(INCLUDES, CPU_ADD, CPU_ADD + CPU_ADD.replace("TAdd", "Tadd2")))

fires("name-unknown", "enumerator in code", KERNEL, "Op::TSTORE", more(KERNEL, "auto op = Op::TSTORE;\n"))
fires("name-unknown", "call in code", KERNEL, "TPACK", more(KERNEL, "void f(Tile t) { TPACK(t); }\n"))
fires("name-unknown", "call in a page", PAGE, "TADDD", more(PAGE, "\n```cpp\nvoid f() { TADDD(a, b, c); }\n```\n"))
fires("name-unknown", "pipe of no Op", EVENT, "TPOW", swap(EVENT, PIPE, PIPE + PIPE.replace("TADD", "TPOW")))
spares("name-unknown", "comment", more(KERNEL, "// TPACK(t); Op::TPACK\n"))
spares("name-unknown", "local helper", more(KERNEL, "void TPACK(Tile t) {}\nvoid f(Tile t) { TPACK(t); }\n"))
spares("name-unknown", "placeholder", more(PAGE, "\n```cpp\nEvent<Op::SrcOp> e = TEXAMPLE(a);\n```\n"))

fires("name-retired", "by the ledger", KERNEL, "TPLUS", RETIRED, more(KERNEL, "void f(Tile t) { TPLUS(t, t, t); }\n"))
fires("name-retired", "by the table", KERNEL, "TMULADDDST", more(KERNEL, "void f(Tile t) { TMULADDDST(t, t, t); }\n"))
spares("name-retired", "longer identifier", RETIRED, more(KERNEL, "int TPLUS_COUNT, MY_TPLUS;\n"))

fires("op-missing", "dropped", EVENT, "TADD", swap(EVENT, "    TADD,\n"), swap(EVENT, PIPE))
fires("op-missing", "commented out", EVENT, "TADD", swap(EVENT, "    TADD,\n", "    // TADD,\n"), swap(EVENT, PIPE))
spares("op-missing", "data-path suffix", swap(EVENT, "    TADD,", "    TADD_VEC,"), swap(EVENT, "Op::TADD", "Op::TADD_VEC"))

fires("op-orphan", "no instruction", EVENT, "TPACK", *enumerator("TPACK"))
spares("op-orphan", "data path", *enumerator("TSTORE_MAT"))

fires("pipe-missing", "dropped", EVENT, "PTO_DEFINE_OP_PIPE(Op::TADD", swap(EVENT, PIPE))
fires("pipe-missing", "commented out", EVENT, "TADD", swap(EVENT, PIPE, f"/* {PIPE} */"))
spares("pipe-missing", "other spacing", swap(EVENT, PIPE, "PTO_DEFINE_OP_PIPE (\n    Op :: TADD ,\n    PIPE_V );\n"))

fires("pipe-duplicate", "twice", EVENT, "TADD", swap(EVENT, PIPE, PIPE + PIPE.replace("PIPE_V", "PIPE_S")))
spares("pipe-duplicate", "old line in a comment", swap(EVENT, PIPE, f"{PIPE}// {PIPE}"))

fires("opcode-order", "swapped", OPCODES, "TMUL", swap(OPCODES, '"TADD", "TMUL"', '"TMUL", "TADD"'))
spares("opcode-order", "both swapped", swap(OPCODES, '"TADD", "TMUL"', '"TMUL", "TADD"'), swap(OPCODES, "TADD,\n    TMUL,", "TMUL,\n    TADD,"))

fires("dispatch-mismatch", "copied wrapper", INTRINSICS, "TADD_IMPL", swap(INTRINSICS, "IMPL(TMUL,", "IMPL(TADD,"))
spares("dispatch-mismatch", "calls another as well", swap(INTRINSICS, "MAP_INSTR_IMPL(TMUL,", "TABS_IMPL(dst, dst); MAP_INSTR_IMPL(TMUL,"))

fires("impl-missing", "no backend", INTRINSICS, "TABS_FAST_IMPL", swap(INTRINSICS, "IMPL(TABS,", "IMPL(TABS_FAST,"), also="support-overclaim")
spares("impl-missing", "only pasted", gone("include/pto/npu/a2a3/TMAdd.hpp", "include/pto/npu/a5/TMAdd.hpp"),
       swap(INCLUDES, '#include "pto/npu/a2a3/TMAdd.hpp"\n'), swap(INCLUDES, '#include "pto/npu/a5/TMAdd.hpp"\n'), also="support-overclaim")

OLD_IMPL = "PTO_INTERNAL void TOLD_IMPL(Tile& dst) {}\n"
fires("impl-orphan", "dead", CPU_MUL, "TOLD_IMPL", swap(CPU_MUL, "} // namespace", OLD_IMPL + "} // namespace"))
spares("impl-orphan", "called by a helper", swap(CPU_MUL, "} // namespace", OLD_IMPL + "inline void f(Tile& t) { TOLD_IMPL(t); }\n} // namespace"))

fires("header-signature", "fewer parameters", COSTMODEL, "TADD", swap(COSTMODEL, ", TileDataSrc1& src1)", ")"))
spares("header-signature", "other names", swap(COSTMODEL, "TileDataSrc1& src1)", "const TileDataSrc1& other)"))

STRAY = "include/pto/npu/a5/TExtra.hpp"
fires("header-unreachable", "nothing includes it", STRAY, "TExtra.hpp", new(STRAY, '#include "pto/npu/a5/TMore.hpp"\n'), new("include/pto/npu/a5/TMore.hpp", ""))
spares("header-unreachable", "a test includes it", new(STRAY, ""), more(KERNEL, "#include <pto/npu/a5/TExtra.hpp>\n"))

fires("include-broken", "absent", INCLUDES, "pto/npu/a5/TCopy.hpp", swap(INCLUDES, A5_ADD, A5_ADD + A5_ADD.replace("TAdd", "TCopy")))
fires("include-broken", "letter case", KERNEL, "pto/cpu/Tadd.hpp", more(KERNEL, '#include "pto/cpu/Tadd.hpp"\n'))
spares("include-broken", "toolchain's, or a comment", more(KERNEL, '#include "acl/acl.h"\n// #include "pto/gone.hpp"\n'))

fires("include-duplicate", "twice", INCLUDES, "pto/cpu/TAdd.hpp", swap(INCLUDES, CPU_ADD, CPU_ADD * 2))
spares("include-duplicate", "two branches", swap(INCLUDES, CPU_ADD, f"#ifdef A\n{CPU_ADD}#else\n{CPU_ADD}#endif\n"))

fires("guard-collision", "copied guard", CPU_MUL, "TADD_HPP", swap(CPU_MUL, "TMUL_HPP\n#define TMUL_HPP", "TADD_HPP\n#define TADD_HPP"), also="support-overclaim test-unimplemented")
spares("guard-collision", "another backend's", swap("include/pto/npu/a5/TAbs.hpp", "TABS_HPP\n#define TABS_HPP", "TGATHER_HPP\n#define TGATHER_HPP"))

fires("support-overclaim", "says Yes", SUPPORT, "A5", swap(SUPPORT, "Yes | TODO |\n", "Yes | Yes |\n"))
spares("support-overclaim", "through an alias", swap(CPU_MUL, "TMUL_IMPL", "Multiply"), swap(CPU_MUL, "} // namespace pto", "} // namespace pto\n#define TMUL_IMPL Multiply"))

fires("support-underclaim", "says TODO", SUPPORT, "CPU", swap(SUPPORT, "TMADD.md) | Yes", "TMADD.md) | TODO"))
spares("support-underclaim", "under another backend's condition", swap(INCLUDES, A5_ADD, A5_ADD + '#ifdef __CPU_SIM\n#include "pto/cpu/TGather.hpp"\n#endif\n'))

fires("page-missing", "deleted", MANIFEST, "TABS", gone("docs/isa/TABS.md", "docs/isa/TABS_zh.md"), also="link-broken nav-broken")
fires("page-missing", "only the namesake has one", "include/pto/comm/pto_comm_inst.hpp", "comm::TGATHER", gone("docs/isa/comm/TGATHER.md", "docs/isa/comm/TGATHER_zh.md"), also="link-broken nav-broken")
spares("page-missing", "no grouped page", gone("docs/isa/tile/ops/elementwise/tmula.md", "docs/isa/tile/ops/elementwise/tmula_zh.md"), new("docs/isa/tile/ops/elementwise/tmul.md", "# pto.tmul\n"), also="translation-missing")

fires("page-orphan", "no instruction", "docs/isa/TPACK.md", "TPACK", new("docs/isa/TPACK.md", "# TPACK\n"), new("docs/isa/TPACK_zh.md", "# TPACK\n"))
spares("page-orphan", "supplement", new("docs/isa/TADD_DN.md", "# DN\n"), new("docs/isa/TADD_DN_zh.md", "# DN\n"))

fires("page-title", "another's", PAGE, "TMUL", swap(PAGE, "# TADD", "# TMUL"))
fires("page-title", "none", PAGE, "no title", swap(PAGE, "# TADD\n"))
spares("page-title", "assembly name", swap(PAGE, "# TADD", "# pto.tadd"))

fires("page-section", "only in a fence", PAGE, "AS Level 2", swap(PAGE, "## AS Level 2 (DPS)", "```\n## AS Level 2 (DPS)\n```"))
spares("page-section", "older wording", swap(PAGE, "## AS Level 2", "### IR Level 2"))

fires("translation-missing", "English only", "docs/isa/conventions.md", "conventions_zh.md", new("docs/isa/conventions.md", "# Conventions\n"))
spares("translation-missing", "not a reference page", new("docs/coding/notes.md", "# Notes\n"))

fires("doc-signature", "fewer parameters", PAGE, "2 parameters", swap(PAGE, ", TileDataSrc1& src1)", ")"))
spares("doc-signature", "a pack, other names", swap(PAGE, "TileDataSrc1& src1)", "Other& other, Events&... events)"))

fires("figure-missing", "deleted", MANIFEST, "TADD.svg", gone(FIGURE), also="link-broken")
fires("figure-missing", "not shown", PAGE, "TADD.svg", swap(PAGE, "![TADD](../figures/isa/TADD.svg)"))
spares("figure-missing", "shown by HTML", swap(PAGE, "![TADD](../figures/isa/TADD.svg)", '<img src="../figures/isa/TADD.svg">'))

fires("figure-orphan", "no instruction", "docs/figures/isa/TPACK.svg", "TPACK", new("docs/figures/isa/TPACK.svg", "<svg/>"))
spares("figure-orphan", "second figure", new("docs/figures/isa/TADD_mode2.svg", "<svg/>"))

fires("figure-mismatch", "label", FIGURE, "TMUL", swap(FIGURE, 'aria-label="TADD', 'aria-label="TMUL'))
fires("figure-mismatch", "another's figure", PAGE, "TMUL.svg", swap(PAGE, "isa/TADD.svg", "isa/TMUL.svg"))
spares("figure-mismatch", "a second figure shown", more(PAGE, "\n![compare](../figures/isa/TMUL.svg)\n"))

fires("index-missing", "row dropped", OVERVIEW, "TADD", swap(OVERVIEW, ROW))
fires("index-missing", "only in a comment", OVERVIEW, "TADD", swap(OVERVIEW, ROW), more(OVERVIEW, f"\n<!--\n{ROW}-->\n"))
fires("index-missing", "support row", SUPPORT, "TADD", swap(SUPPORT, "| [`TADD`](../docs/isa/TADD.md) | Yes | Yes | Yes | Yes |\n"))
spares("index-missing", "other spacing", swap(OVERVIEW, ROW, "|Elementwise|[TADD](isa/TADD.md)|Add two tiles.|\n"))

fires("index-duplicate", "row twice", OVERVIEW, "TADD", swap(OVERVIEW, ROW, ROW * 2))
spares("index-duplicate", "mentioned in prose", more(OVERVIEW, "\nStart with [`TADD`](isa/TADD.md).\n"))

fires("index-mismatch", "summary", OVERVIEW, "Subtract", swap(OVERVIEW, "Add two", "Subtract two"))
fires("index-mismatch", "category", OVERVIEW, "Memory", swap(OVERVIEW, ROW, ROW.replace("Elementwise", "Memory")))
fires("index-mismatch", "link", OVERVIEW, "TMUL.md", swap(OVERVIEW, "isa/TADD.md", "isa/TMUL.md"))
spares("index-mismatch", "markup", swap(OVERVIEW, "Add two tiles.", "Add *two* tiles"))

fires("nav-missing", "commented out", NAV, "docs/isa/TADD.md", swap(NAV, NAV_ADD, "#" + NAV_ADD))
spares("nav-missing", "quoted, with no title", swap(NAV, "- TADD: docs/isa/TADD.md", '- "docs/isa/TADD.md"'))

fires("nav-broken", "absent", NAV, "docs/isa/gone.md", more(NAV, "  - Gone: docs/isa/gone.md\n"))
fires("nav-broken", "not mirrored", NAV, "docs/PTOISA.md", more(NAV, "  - Overview: docs/PTOISA.md\n"))
fires("nav-broken", "excluded", NAV, "drafts/a.md", more(NAV, "  - Draft: drafts/a.md\n"), new("docs/mkdocs/src/drafts/a.md", "# A\n"))
spares("nav-broken", "another site", more(NAV, "  - Source: https://example.invalid/a.md\n"))

fires("link-broken", "file", PAGE, "gone.md", more(PAGE, "\n[x](gone.md)\n"))
fires("link-broken", "letter case", PAGE, "letter case", more(PAGE, "\n[x](TMul.md)\n"))
fires("link-broken", "anchor", PAGE, "#nowhere", more(PAGE, "\n[x](TMUL.md#nowhere)\n"))
fires("link-broken", "cited header", PAGE, "include/pto/cpu/TGone.hpp", more(PAGE, "\nSee `include/pto/cpu/TGone.hpp`.\n"))
spares("link-broken", "code, comments, anchors", more(PAGE, "\n`[x](a.md)` <!-- [x](b.md) --> [x](TMUL.md#as-level-1-ssa)\n\n```\n[x](c.md)\n```\n"))

fires("link-language", "English table, Chinese page", SUPPORT, "TMULA_zh.md", swap(SUPPORT, "isa/TMULA.md", "isa/TMULA_zh.md"))
spares("link-language", "language switch", more(PAGE, "\n[translation](TADD_zh.md), [中文](TMUL_zh.md)\n"))

CPU_LIST = f"{CPU}/CMakeLists.txt"
fires("test-unlisted", "dropped", CPU_LIST, "tadd", swap(CPU_LIST, "tadd\n"))
spares("test-unlisted", "disabled on purpose", swap(CPU_LIST, "tadd\n", "# tadd\n"))

fires("test-list-stale", "no folder", CPU_LIST, "tpack", swap(CPU_LIST, "tadd\n", "tadd\ntpack\n"))
spares("test-list-stale", "commented out", swap(CPU_LIST, "tadd\n", "tadd\n#tpack\n"))

fires("test-list-duplicate", "twice", CPU_LIST, "tadd", swap(CPU_LIST, "tmula\n", "tmula\ntadd\n"))
spares("test-list-duplicate", "once more in a comment", swap(CPU_LIST, "tmula\n", "tmula # tadd\n"))

TARGET = f"{CPU}/tadd/CMakeLists.txt"
fires("test-target", "another name", TARGET, "tmul", swap(TARGET, "tadd", "tmul"))
fires("test-target", "no kernel", TARGET, "tadd_kernel.cpp", gone(KERNEL))
spares("test-target", "a second target", more(TARGET, "add_executable(helper main.cpp)\n"))

fires("test-not-run", "dropped on one backend", RUNS, A5, swap(RUNS, A5_RUN))
spares("test-not-run", "disabled on purpose", swap(RUNS, A5_RUN, "# " + A5_RUN))

fires("test-run-stale", "no such test", RUNS, "tmul", more(RUNS, A5_RUN.replace("tmula", "tmul")))
spares("test-run-stale", "a variable", more(RUNS, A5_RUN.replace("tmula", '"$1"')))

WORKFLOW = ".github/workflows/ci.yml"
fires("test-filter", "only a prefix", RUNS, "TMULATest.case", swap(RUNS, "case1", "case"))
fires("test-filter", "in a page", "README.md", "TMULTest.*", swap("README.md", "TMULATest", "TMULTest"))
fires("test-filter", "in a workflow", WORKFLOW, "TADDTest.gone", new(WORKFLOW, "jobs:\n  a:\n    steps:\n      - run: python3 tests/run_cpu.py --testcase tadd --gtest_filter 'TADDTest.gone'\n"))
spares("test-filter", "wildcards and exclusion", swap(RUNS, "TMULATest.case1", "'TMULA*.case?-*.case2'"))
spares("test-filter", "made by a macro", swap(RUNS, "case1", "case_9"), more(f"{A3}/tmula/main.cpp", "#define CASE(n) TEST_F(TMULATest, case_##n) {}\nCASE(9)\n"))

CALL = "void f(Tile t) { TGATHER(t, t, t); }\n"
A3_KERNEL = f"{A3}/tmula/tmula_kernel.cpp"
fires("test-unimplemented", "shared with A5", f"{A5}/CMakeLists.txt", "TGATHER", more(A3_KERNEL, CALL))
spares("test-unimplemented", "under a condition", more(A3_KERNEL, f"#ifdef PTO_NPU_ARCH_A2A3\n{CALL}#endif\n"))

SCRIPT = f"{A3}/tmula/gen_data.py"
fires("golden-case", "no data", f"{A3}/tmula/main.cpp", "TMULATest.case2", swap(SCRIPT, ', "TMULATest.case2"'))
fires("golden-case", "no test", SCRIPT, "TMULATest.case3", swap(SCRIPT, '"]', '", "TMULATest.case3"]'))
spares("golden-case", "computed names", swap(SCRIPT, '"TMULATest.case2"', 'f"TMULATest.case{2}"'))

fires("symlink-broken", "dangles", "tests/shared", "../gone", link("tests/shared", "../gone"))
fires("symlink-broken", "plain file", "tests/shared", "plain file", new("tests/shared", "../docs"))
spares("symlink-broken", "by way of another", link("tests/shared", "npu/a5/src/st/testcase/tmula/"))

fires("path-collision", "letter case", "tests/notes.txt", "Notes.txt", new("tests/Notes.txt", ""), new("tests/notes.txt", ""))
spares("path-collision", "other folders", new("docs/Notes.txt", ""), new("tests/notes.txt", ""))

fires("surface-empty", "file gone", NAV, "missing", gone(NAV))
fires("surface-empty", "enum renamed", EVENT, "Op enum", swap(EVENT, "enum class Op", "enum class Kind"))
fires("surface-empty", "stops parsing", NAV, "not valid", more(NAV, "\t[\n"))
spares("surface-empty", "optional surface gone", gone("docs/mkdocs/gen_pages.py"), also="nav-broken link-broken")

EXEMPTION = new(RULES, "extends: pto\nexemptions:\n  - {rule: pipe-missing, name: TADD, reason: under review}\n")
fires("exemption-unused", "covers nothing", RULES, "pipe-missing TADD", EXEMPTION)
spares("exemption-unused", "covers a finding", EXEMPTION, swap(EVENT, PIPE))

ACCEPTED = new(BASELINE, f"format: 2\naccepted:\n- {{rule: pipe-missing, path: {EVENT}, subject: tadd in pipes}}\n")
fires("baseline-stale", "mended", BASELINE, "pipe-missing (tadd in pipes)", ACCEPTED)
spares("baseline-stale", "still there", ACCEPTED, swap(EVENT, PIPE))
spares("baseline-stale", "its rule is off", ACCEPTED, new(RULES, "extends: pto\nseverity: {pipe-missing: off}\n"))
spares("baseline-stale", "its surface cannot be read", ACCEPTED, more(EVENT, b"\0"), also="surface-empty")
spares("pipe-duplicate", "one in each branch", swap(EVENT, PIPE, f"#ifdef A\n{PIPE}#else\n{PIPE}#endif\n"))
spares("test-list-duplicate", "one in each branch", swap(f"{CPU}/CMakeLists.txt", "foreach", "if(A)\nlist(APPEND ALL_TESTCASES x)\nelse()\nlist(APPEND ALL_TESTCASES x)\nendif()\nforeach"), also="test-list-stale")
spares("test-list-duplicate", "a list that is set anew", swap(f"{CPU}/CMakeLists.txt", "set(ALL_TESTCASES", "set(ALL_TESTCASES tadd)\nset(ALL_TESTCASES"))

CPU_ABS = "include/pto/cpu/TAbs.hpp"
CPU_LIST = f"{CPU}/CMakeLists.txt"
ABS_IMPL = "TABS_IMPL(TileDataDst& dst, TileDataSrc& src"
OPERANDS = "TileDataDst& dst, TileDataSrc0& src0, TileDataSrc1& src1"
DST_LAST = "TileDataSrc0& src0, TileDataSrc1& src1, TileDataDst& dst"
SPLIT = "include/pto/common/pto_instr_basic.hpp"
ABS = "template <typename TileDataDst, typename TileDataSrc>\nPTO_INST RecordEvent TABS(TileDataDst& dst, TileDataSrc& src)\n{\n    MAP_INSTR_IMPL(TABS, dst, src);\n    return {};\n}\n"
TMULA_MAIN = f"{A3}/tmula/main.cpp"
TMUL_RUN = "python3 tests/script/run_st.py -v a3 -t tmul\n"

fires("impl-signature", "one more argument", INTRINSICS, "passes TABS_IMPL 2 arguments, which no definition on cpu", swap(CPU_ABS, ABS_IMPL, f"{ABS_IMPL}, int scratch"))
fires("impl-signature", "explicit template arguments", INTRINSICS, "3 explicit template arguments", swap(INTRINSICS, "MAP_INSTR_IMPL(TABS, dst, src)", "TABS_IMPL<TileDataDst, TileDataSrc, Mode<1, 2>>(dst, src)"))
spares("impl-signature", "a default", swap(CPU_ABS, ABS_IMPL, f"{ABS_IMPL}, int scratch = 0"))
spares("impl-signature", "a pack", swap(CPU_ABS, ABS_IMPL, "TABS_IMPL(TileDataDst& dst, TileDataSrc&... others"))
spares("impl-signature", "a forwarded pack", swap(INTRINSICS, "MAP_INSTR_IMPL(TABS, dst, src)", "MAP_INSTR_IMPL(TABS, tiles...)"))
spares("impl-signature", "a guarded overload", swap(INTRINSICS, ABS, ABS + "#if 0\n" + ABS.replace("dst, src)", "dst, src, 1)") + "#endif\n"))
fires("doc-signature", "dst last", PAGE, "has src0 before dst", swap(PAGE, OPERANDS, DST_LAST))
fires("doc-signature", "another type", PAGE, "takes src1 as `float`", swap(PAGE, "TileDataSrc1& src1)", "float src1)"))
fires("doc-signature", "a default", PAGE, "the default `none`", swap(PAGE, "TileDataSrc1& src1)", "TileDataSrc1& src1 = none)"))
spares("doc-signature", "layout", swap(PAGE, OPERANDS, "\n  TileDataDst &out,\n  TileDataSrc0 &a, /* b */ TileDataSrc1 &b"))
fires("header-signature", "dst last", COSTMODEL, "has src0 before dst", swap(COSTMODEL, f"TADD({OPERANDS}", f"TADD({DST_LAST}"))
spares("manifest-missing", "a deprecated wrapper", swap(INTRINSICS, ABS, ABS + 'template <typename D>\n[[deprecated("use TABS")]] PTO_INST RecordEvent TMAG(D& dst, D& src) { return TABS(dst, src); }\n'))
spares("manifest-missing", "a wrapper in an included header", swap(INTRINSICS, ABS, '#include "pto/common/pto_instr_basic.hpp"\n'), new(SPLIT, f"#pragma once\n{ABS}"))
fires("surface-empty", "an open #ifdef", INCLUDES, "has no #endif", swap(INCLUDES, A5_ADD, f"#ifdef VECTOR\n{A5_ADD}"))
fires("surface-empty", "an open #if in the last block", INCLUDES, "has no #endif", swap(INCLUDES, CPU_ADD, f"#if 1\n{CPU_ADD}"))
fires("surface-empty", "most of a list", NAV, "Most of", new(NAV, "site_name: x\ndocs_dir: src\nnav:\n  - TADD: docs/isa/TADD.md\n"))
fires("include-internal", "only in pkg_inc", INCLUDES, "pkg_inc", swap(INCLUDES, CPU_ADD, CPU_ADD + '#include "pto/cpu/Secret.hpp"\n'), new("pkg_inc/pto/cpu/Secret.hpp", "#pragma once\n"))
spares("include-internal", "behind a switch", swap(INCLUDES, CPU_ADD, CPU_ADD + '#ifdef INTERNAL\n#include "pto/cpu/Secret.hpp"\n#endif\n'), new("pkg_inc/pto/cpu/Secret.hpp", "#pragma once\n"))
spares("include-broken", "a dead branch", swap(INCLUDES, CPU_ADD, CPU_ADD + '#if 1 - 1\n#include "pto/cpu/Gone.hpp"\n#endif\n'))
spares("include-broken", "__has_include", swap(INCLUDES, CPU_ADD, CPU_ADD + '#if __has_include("pto/cpu/Gone.hpp")\n#include "pto/cpu/Gone.hpp"\n#endif\n'))
spares("support-overclaim", "a computed include", swap(INCLUDES, CPU_ADD, '#define ADD "pto/cpu/TAdd.hpp"\n#include ADD\n'))
spares("support-overclaim", "an unknown condition", swap(INCLUDES, CPU_ADD, f"#if __has_builtin(x)\n{CPU_ADD}#endif\n"))
spares("test-unlisted", "commented out with a reason", swap(CPU_LIST, "\ntmula\n", "\n# tmula is flaky\n"))
spares("test-unlisted", "a bracket comment", swap(CPU_LIST, "tmadd\ntmula\n", "#[[\ntmadd\ntmula\n]]\n"))
spares("test-unlisted", "a commented-out command", swap(CPU_LIST, "tmula\n)", ")\n# list(APPEND ALL_TESTCASES tmula)"))
spares("test-unlisted", "a computed list", swap(CPU_LIST, "tmula\n)", ")\nfile(GLOB MORE tmula)\nlist(APPEND ALL_TESTCASES ${MORE})"))
fires("test-unlisted", "a list that is set again", CPU_LIST, "tmula", swap(CPU_LIST, "tmula\n)", "tmula\n)\nset(ALL_TESTCASES tadd tmul tmadd)"))
fires("test-run-stale", "in a quoted path", RUNS, "nope", more(RUNS, '(python3 "$ROOT/tests/script/run_st.py" -v a3 -t nope)\n'))
fires("test-run-stale", "through a function", RUNS, "nope", more(RUNS, 'run() { python3 tests/script/run_st.py -v a3 -t "$1"; }\nrun nope\n'))
spares("test-run-stale", "only printed", more(RUNS, 'echo run_st.py -v a3 -t nope\ncat <<E\nrun_st.py -v a3 -t nope\nE\n'))
spares("test-run-stale", "set in one branch", more(RUNS, 'T=nope\nif [ "$1" ]; then T=tmul; fi\npython3 tests/script/run_st.py -v a3 -t $T\n'))
spares("test-not-run", "an unknown platform", swap(RUNS, TMUL_RUN, TMUL_RUN.replace("a3", "$SOC")))
fires("test-not-run", "only printed", RUNS, "tmul is built", swap(RUNS, TMUL_RUN, f"echo {TMUL_RUN}"))
fires("test-filter", "compiled out", RUNS, "compiled out", swap(TMULA_MAIN, "TEST_F(TMULATest, case1", "#if 0\nTEST_F(TMULATest, case1"), more(TMULA_MAIN, "#endif\n"))
fires("test-filter", "after a here-document in a workflow", WORKFLOW, "TADDTest.gone", new(WORKFLOW, "jobs:\n  a:\n    steps:\n      - run: |\n          cat <<E\n          run_cpu.py -t nope\n          E\n          python3 tests/run_cpu.py ${{ matrix.flags }} \\\n            -t tadd -g TADDTest.gone\n"))
fires("link-broken", "out of the repository", PAGE, "climbs out", more(PAGE, "\n[x](../../../docs/isa/TMUL.md)\n"))
spares("link-broken", "to the forge", more(PAGE, "\n[x](../../../../issues/1) [y](../../../../../other-project)\n"))
fires("link-broken", "unpublished", "docs/mkdocs/src/index.md", "does not publish", more("docs/mkdocs/src/index.md", "\n[x](docs/PTOISA.md)\n"))
spares("link-broken", "an HTML heading", more(PAGE, "\n<h2 align=center>Far <b>away</b></h2>\n\n[x](#far-away)\n"))
spares("nav-missing", "not_in_nav", swap(NAV, NAV_ADD), more(NAV, "not_in_nav: |\n  T?DD.md\n"))
spares("nav-missing", "exclude_docs", swap(NAV, NAV_ADD), swap(NAV, "  drafts/**\n", "  /docs/isa/TADD.md\n"))
spares("manifest-invalid", "a surrogate pair", swap(MANIFEST, '"instructions": [', '"note": "\\ud83d\\ude80", "instructions": ['))

MATRIX = "docs/mkdocs/src/manual/appendix-d-instruction-family-matrix.md"
CODES = new(RULES, "extends: pto\nsurfaces:\n  codes: {files: [codes.txt], pattern: '^(?P<name>\\w+) (?P<code>\\d+)', unique: [code]}\n")

fires("count-mismatch", "a category", MATRIX, "has 2 entries under 'Memory'", more(MATRIX, "\n| Category | Count |\n|---|---|\n| Memory | 3 |\n"))
spares("count-mismatch", "right", more(MATRIX, "\n| Category | Count |\n|---|---|\n| Memory | 2 |\n"))
fires("value-duplicate", "one number twice", "codes.txt", "so has TADD", CODES, new("codes.txt", "TADD 1\nTMUL 1\n"))
spares("value-duplicate", "two numbers", CODES, new("codes.txt", "TADD 1\nTMUL 2\n"))
