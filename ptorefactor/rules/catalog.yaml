# One text for each rule. It feeds `explain`, docs/rules.md and SARIF.
manifest-invalid:
  severity: error
  what: The manifest does not parse, or an entry is unnamed, incomplete or repeated.
  why: Every index and figure is made from it, by tools that read it as JSON.
  bad: '{"instruction": "", "category": "Memory"}'
  good: '{"instruction": "TLOAD", "category": "Memory", "summary_en": "...", ...}'
  fix: Deletes an entry that repeats another exactly.
manifest-missing:
  severity: error
  what: A public intrinsic has no manifest entry.
  why: The manifest claims to list the whole instruction set, and the generated indexes omit what it omits.
  bad: pto_instr.hpp declares TPOW; the manifest does not name it.
  good: 'The manifest has {"instruction": "TPOW", ...}.'
intrinsic-missing:
  severity: error
  what: A manifest entry has no public intrinsic.
  why: The documentation promises an instruction that nobody can call.
  bad: The manifest names TPACK; no header declares it.
  good: PTO_INST RecordEvent TPACK(Dst& dst, Src& src);
name-case:
  severity: warning
  what: A surface spells an instruction in another letter case than its declaration.
  why: Tools that compare names exactly see two instructions, and links break on case-sensitive disks.
  bad: '"instruction": "TAddDeqRelu"'
  good: '"instruction": "TADDDEQRELU"'
name-unknown:
  severity: error
  what: Code, a page or a table uses an instruction or enumerator that does not exist.
  why: The code does not compile, the example misleads, or the table entry is dead.
  bad: Event<Op::TMOV, Op::TADD> done;
  good: Event<Op::TMOV_M2L, Op::TADD> done;
name-retired:
  severity: error
  what: A name that was renamed or removed is back.
  why: A merge from an older branch brings back uses that no longer compile.
  bad: TMULADDDST(dst, a, b);  // after its rename to TMULA
  good: TMULA(dst, a, b);
  fix: Writes the new name.
op-missing:
  severity: error
  what: An intrinsic has no enumerator in the Op enum, alone or with a data-path suffix.
  why: No event can name it, so nothing can wait for it.
  bad: enum class Op { TADD, OP_COUNT };  // TTRI is an intrinsic
  good: enum class Op { TADD, TTRI, OP_COUNT };
op-orphan:
  severity: warning
  what: An Op enumerator belongs to no instruction.
  why: It is a misspelling, or the remains of a removed instruction.
  bad: enum class Op { TADD, TPACK, OP_COUNT };
  good: enum class Op { TADD, OP_COUNT };
pipe-missing:
  severity: error
  what: An Op enumerator has no line in the pipe table.
  why: It falls back silently to PIPE_ALL, which stalls every pipe.
  bad: enum class Op { TADD, OP_COUNT };  // and no pipe for TADD
  good: PTO_DEFINE_OP_PIPE(Op::TADD, PIPE_V);
pipe-duplicate:
  severity: error
  what: An Op enumerator has two lines in the pipe table.
  why: The second specialisation does not compile.
  bad: |-
    PTO_DEFINE_OP_PIPE(Op::TADD, PIPE_V);
    PTO_DEFINE_OP_PIPE(Op::TADD, PIPE_S);
  good: PTO_DEFINE_OP_PIPE(Op::TADD, PIPE_V);
  fix: Deletes the second line if both give the same pipe.
opcode-order:
  severity: error
  what: An enum and the table that it indexes are in different orders.
  why: Every lookup after the slip returns its neighbour's value.
  bad: enum class PtoOpcode { TADD, TSUB };  names = {"TSUB", "TADD"};
  good: enum class PtoOpcode { TADD, TSUB };  names = {"TADD", "TSUB"};
dispatch-mismatch:
  severity: error
  what: An intrinsic calls the implementation of an unrelated instruction.
  why: A copied wrapper compiles, and computes the wrong thing.
  bad: RecordEvent TSUB(...) { MAP_INSTR_IMPL(TADD, dst, a, b); }
  good: RecordEvent TSUB(...) { MAP_INSTR_IMPL(TSUB, dst, a, b); }
impl-missing:
  severity: error
  harm: breaks a build
  what: An intrinsic calls an implementation that no backend defines.
  why: Every use of it fails to compile.
  bad: MAP_INSTR_IMPL(TPOW, dst, a, b);  // no TPOW_IMPL anywhere
  good: PTO_INTERNAL void TPOW_IMPL(Dst& dst, Src& a, Src& b) { ... }
impl-signature:
  severity: error
  harm: breaks a build
  what: >-
    A public overload passes a number of arguments, or of explicit template arguments, that no implementation takes on a
    backend which implements the instruction.
  why: A kernel that uses this overload does not compile there.
  bad: MAP_INSTR_IMPL(TCI, dst, start, tmp);  // the CPU has only TCI_IMPL(dst, start)
  good: PTO_INTERNAL void TCI_IMPL(Dst& dst, T start, Tmp& tmp) { ... }
impl-orphan:
  severity: warning
  what: An implementation has no intrinsic, and nothing calls it.
  why: It is dead code, usually left under an old name.
  bad: PTO_INTERNAL void TOLDNAME_IMPL() { ... }
  good: The function is deleted, or an intrinsic dispatches to it.
header-signature:
  severity: error
  what: The cost model's header declares an intrinsic that the real header lacks, or one whose parameters differ in number, order, type or default.
  why: A kernel then compiles against one header and not the other.
  bad: TREM(dst, a, b)  // the real one also takes tmp
  good: TREM(dst, a, b, tmp)
  fix: Copies the declaration, if its body keeps every name. Unsafe, unless only the header changed.
header-unreachable:
  severity: error
  what: A backend header is not reached from the entry header, and nothing else uses it.
  why: Its implementations are in no build. Headers that only it leads to are part of the same finding.
  bad: npu/a5/TRem.hpp exists, and no file includes it.
  good: '#include "pto/npu/a5/TRem.hpp"  // in the A5 list'
include-broken:
  severity: error
  harm: breaks a build
  what: An include of one of the library's own headers names no file.
  why: The build stops, perhaps only on a backend that CI does not compile.
  bad: '#include "pto/npu/a5/TCopy.hpp"  // deleted'
  good: '#include "pto/npu/a5/TMov.hpp"'
include-internal:
  severity: error
  harm: breaks a build
  what: In a default build, a public header includes one that only an internal folder has.
  why: Users have the public include path alone, so the library does not compile for them.
  bad: '#include "pto/comm/async/rdma/rdma_types.hpp"  // it lies in pkg_inc/'
  good: The line stands under a condition that is off by default, or the header moves to include/.
include-duplicate:
  severity: warning
  what: A library header includes a guarded header twice under the same conditions.
  why: The second line is noise, and often stands where another header was meant.
  bad: |-
    #include "pto/cpu/TAdd.hpp"
    #include "pto/cpu/TAdd.hpp"
  good: '#include "pto/cpu/TAdd.hpp"'
  fix: Deletes the second line.
guard-collision:
  severity: error
  harm: breaks a build
  what: Two differently named headers that can meet in one build share an include guard.
  why: The second is skipped without a word. One backend's version of the same header may mask another's.
  bad: '#ifndef TADD_HPP  // in TSub.hpp'
  good: '#ifndef TSUB_HPP  // in TSub.hpp'
support-overclaim:
  severity: error
  what: The support table says Yes for a backend whose build lacks the intrinsic or its implementation.
  why: Users choose instructions by this table. A body that is only a failing static_assert is no implementation.
  bad: '| TPREFETCH | Yes |  and no TPREFETCH_IMPL in that build'
  good: '| TPREFETCH | TODO |'
  fix: Corrects the cell. Unsafe, unless the change removed the implementation.
support-underclaim:
  severity: warning
  what: The support table says TODO or No for a backend whose build implements the instruction.
  why: Users avoid what works. TODO may also mean "not yet integrated", so this is a warning.
  bad: '| TRANDOM | No |  and that build defines TRANDOM_IMPL'
  good: '| TRANDOM | Yes |'
  fix: Corrects the cell. Unsafe, unless the change added the implementation.
page-missing:
  severity: error
  what: An instruction has no page.
  why: It is undocumented, and generated indexes link to nothing.
  bad: The manifest names TPOW; there is no docs/isa/TPOW.md.
  good: docs/isa/TPOW.md exists.
page-orphan:
  severity: warning
  what: An instruction page belongs to no instruction, and is not a supplement to one.
  why: It documents something that was renamed or removed.
  bad: docs/isa/TPACK.md, with no TPACK.
  good: docs/isa/TQUANT_DN.md, a supplement to TQUANT.
page-title:
  severity: warning
  what: An instruction's page has no title, or one that does not name it.
  why: The site and its search show the title.
  bad: '# TADD  (in TSUB.md)'
  good: '# TSUB  or  # pto.tsub'
  fix: Deletes a doubled byte order mark.
page-section:
  severity: warning
  what: The page of a manifest instruction lacks a required section.
  why: Readers expect both assembly forms on every page.
  bad: A page with no "AS Level 2" heading.
  good: '### AS Level 2 (DPS)'
translation-missing:
  severity: warning
  what: An instruction page exists in one language only.
  why: The site's language switch leads nowhere.
  bad: TCVT.md with no TCVT_zh.md.
  good: TCVT.md and TCVT_zh.md.
doc-signature:
  severity: warning
  what: A declaration on a page has a name that the header does not, or parameters that differ in number, order, type or default.
  why: Code copied from the page does not compile. Layout, packs, const, references and the names of parameters and of template types may differ freely.
  bad: PTO_INST RecordEvent TXOR(Dst& dst, Src& a, Src& b);
  good: PTO_INST RecordEvent TXOR(Dst& dst, Src& a, Src& b, Tmp& tmp);
  fix: Copies the declaration from the header. Unsafe, unless only the header changed, or only the letter case differs.
figure-missing:
  severity: warning
  what: A manifest instruction has no figure, or its page does not show the figure.
  why: Every reference page opens with one.
  bad: There is no docs/figures/isa/TPOW.svg.
  good: '![TPOW](../figures/isa/TPOW.svg)'
figure-orphan:
  severity: warning
  what: A figure belongs to no instruction, and no page shows it.
  why: It was left under an old name.
  bad: TOLDNAME.svg, which nothing embeds.
  good: TROWEXPANDADD_mode2.svg, a second figure of TROWEXPANDADD.
figure-mismatch:
  severity: warning
  what: A figure is labelled with another name, or a page shows another instruction's figure in place of its own.
  why: Readers and screen readers are told about the wrong instruction.
  bad: <svg aria-label="TADD tile operation">  (in TSUB.svg)
  good: <svg aria-label="TSUB tile operation">
  fix: Corrects the label.
index-missing:
  severity: warning
  what: An index lacks a manifest instruction, or the support table lacks an intrinsic.
  why: Readers who browse never find it.
  bad: docs/PTOISA.md has no row for TPOW.
  good: '| Elementwise | [`TPOW`](isa/TPOW.md) | Elementwise power. |'
  fix: Adds a row from the manifest or from the include closures, styled like its neighbour.
index-duplicate:
  severity: warning
  what: An index, the support table or the nav lists an instruction twice.
  why: The two entries drift apart. The family matrix may have one row for each operand form.
  bad: Two rows for TADD.
  good: One row for TADD.
  fix: Deletes an entry that repeats another exactly.
index-mismatch:
  severity: warning
  what: An entry's category or description disagrees with the manifest, or its link leads to another instruction.
  why: The indexes claim to be generated from the manifest, so one of the two is stale.
  bad: '| Memory | [`TADD`](isa/TADD.md) |  and the manifest says Elementwise'
  good: '| Elementwise | [`TADD`](isa/TADD.md) |'
  fix: Writes the manifest's text and moves the row to its category. Unsafe, unless the change shows which side moved.
nav-missing:
  severity: warning
  what: An instruction's page is not in the site's nav.
  why: The page is published, but no menu leads to it.
  bad: docs/isa/TPOW.md exists; mkdocs.yml does not list it.
  good: '- TPOW: docs/isa/TPOW.md'
  fix: Adds the entry in the instruction's category.
nav-broken:
  severity: error
  what: A nav entry names a page that is absent, or that the site never publishes.
  why: The menu item gives a 404. All unpublished pages are one finding, since they have one cause.
  bad: '- Tile: docs/coding/Tile.md  # not mirrored into the site'
  good: '- TADD: docs/isa/TADD.md'
link-broken:
  severity: error
  what: A link, image, anchor or cited header path in Markdown leads nowhere.
  why: Readers get a 404. Letter case counts, as it does on the server.
  bad: '![figure](../figures/isa/TSort32.svg)'
  good: '![figure](../figures/isa/TSORT32.svg)'
  fix: Corrects the letter case, follows a move that git shows, or points at the only file whose path ends so. Unsafe if only its name is the same.
link-language:
  severity: warning
  what: A page links to the other language although the target exists in its own.
  why: The reader lands in a language they did not choose. A link to the page's own translation is a language switch.
  bad: '[TADD](TADD_zh.md)  (in README.md)'
  good: '[TADD](TADD.md)'
  fix: Points the link at the right language.
test-unlisted:
  severity: error
  harm: skips a test
  what: A test folder is in no CMake list, not even commented out.
  why: It is never built, and nobody notices.
  bad: testcase/tpow/CMakeLists.txt exists; ALL_TESTCASES lacks tpow.
  good: set(ALL_TESTCASES tadd tpow)
test-list-stale:
  severity: error
  harm: breaks a build
  what: A CMake test list names a folder that is absent or has no CMakeLists.txt.
  why: Configuring the whole suite fails.
  bad: set(ALL_TESTCASES tadd tpack)  # no tpack folder
  good: set(ALL_TESTCASES tadd)
test-list-duplicate:
  severity: error
  harm: breaks a build
  what: A CMake test list names a folder twice.
  why: CMake refuses to add the folder a second time.
  bad: set(ALL_TESTCASES tadd tsub tadd)
  good: set(ALL_TESTCASES tadd tsub)
  fix: Deletes the second entry.
test-target:
  severity: error
  harm: breaks a build
  what: A test folder builds a target of another name, or lacks a source file that its target compiles.
  why: The runner looks for a program named after the folder.
  bad: pto_vec_st(tadd)  # in tsub/CMakeLists.txt
  good: pto_vec_st(tsub)
test-not-run:
  severity: error
  harm: skips a test
  what: A listed test is never run by the script that should run its suite.
  why: It is built and silently skipped. Opt-in tests and commented-out runs are disabled on purpose.
  bad: tmax is in the A3 list; run_st.sh has no line for it.
  good: python3 tests/script/run_st.py -v a3 -t tmax
test-run-stale:
  severity: error
  harm: breaks a build
  what: A command runs a test that its suite lacks, or a script runs one that is disabled.
  why: The script, or the reader who copies the command, stops there.
  bad: run_st.py -v a5 -t tpack  # no such folder
  good: run_st.py -v a5 -t tadd
test-filter:
  severity: error
  harm: skips a test
  what: A gtest filter in a script, workflow or page matches no test of the suite that its command selects.
  why: GoogleTest runs nothing, and reports success.
  bad: run_cpu.py -t tadd -g TADDTest.case_float  # only a prefix
  good: run_cpu.py -t tadd -g 'TADDTest.case_float*'
  fix: Completes a filter that can mean only one test.
test-unimplemented:
  severity: error
  harm: breaks a build
  what: A listed test calls an instruction that its suite's backend does not implement.
  why: The test cannot compile there.
  bad: tdequant is listed for kirinX90, whose build has no TDEQUANT_IMPL.
  good: '# tdequant  (commented out until it is implemented)'
golden-case:
  severity: error
  what: A test reads golden files that its script does not generate, or the script generates a case that has no test.
  why: The first fails at run time; the second was meant to run and does not. Computed names are never judged.
  bad: TEST_F(TPOWTest, case12)  // gen_data.py stops at case11
  good: Params("TPOWTest.case12", ...)
symlink-broken:
  severity: error
  what: A symlink dangles or loops, or was committed as a plain file.
  why: The shared test behind it is not built.
  bad: tinsert -> ../kirin9030/tinsert  # absent
  good: tinsert -> ../a5/tinsert
path-collision:
  severity: error
  what: Two paths differ only in letter case.
  why: One overwrites the other in a checkout on Windows or macOS.
  bad: TMins.hpp and TMinS.hpp in one folder.
  good: TMins.hpp in one folder and TMinS.hpp in another.
surface-empty:
  severity: error
  what: A surface is missing, cannot be read, or has lost most of its entries. A header whose conditions do not nest cannot be read.
  why: What follows from that is held back, and that must not look like a pass. Everything else is still reported.
  bad: enum class Op was renamed, and the rules still look for Op.
  good: The rules name the enum that the header has.
exemption-unused:
  severity: warning
  what: An exemption in your rules file covers no finding.
  why: It would hide that drift if it came back.
  bad: '- {rule: page-missing, name: TPOW, reason: being written}  # the page exists now'
  good: The exemption is deleted.

count-mismatch:
  severity: error
  what: A stated number of entries is wrong, or a table that follows another by position has another length.
  why: An array that is too short or too long gives the wrong entry, or none.
  bad: static_assert(OP_COUNT == 90);  // the enum has 91
  good: static_assert(OP_COUNT == 91);
  fix: Writes the real number. Unsafe, unless the change added or removed entries.
value-duplicate:
  severity: error
  what: Two entries have the same value, where the rules say that it is unique.
  why: Whatever looks an entry up by that value finds the wrong one.
  bad: OPTION(URL, 2), OPTION(PORT, 2)
  good: OPTION(URL, 2), OPTION(PORT, 3)
baseline-stale:
  severity: warning
  what: An entry of the baseline accepts drift that has been mended, wholly or in part.
  why: A plain check would not see that drift come back. The hook, and a check against a commit, do not report this.
  bad: '- {rule: nav-missing, path: docs/mkdocs/mkdocs.yml, subject: tmadd in nav}  # the nav has it now'
  good: The entry is deleted.
  fix: Prunes the baseline. That never accepts new drift.
