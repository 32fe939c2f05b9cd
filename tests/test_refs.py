from helpers import CPU, EVENT, INTRINSICS


def test_each_occurrence_has_a_role_and_a_surface(sample):
    found = sample.json("refs", "TMADD")
    rows = {(each["path"], each["token"], each["role"], each["surface"]) for each in found["refs"]}
    assert rows >= {
        (INTRINSICS, "TMADD", "definition", "intrinsics"),
        (EVENT, "TMADD", "registration", "ops"),
        (EVENT, "TMADD", "registration", "pipes"),
        ("include/pto/cpu/ElementTileOp.h", "MADD", "definition", "cpu-macros"),
        (f"{CPU}/tmadd/main.cpp", "LaunchTMADD", "use", "test-folders"),
        ("docs/isa/TMADD.md", "tmadd", "prose", "pages"),
    }
    assert "nav" in found["absent"]
    assert "ops" not in found["absent"]


def test_text_groups_by_surface_and_ends_with_the_gaps(sample):
    lines = sample.ok("refs", "TMADD").splitlines()
    assert lines[lines.index("the Op enum") + 1] == f"  registration {EVENT}:15: TMADD,  [capitals]"
    assert lines[-1].startswith("Absent from: ")
    assert "the site's nav" in lines[-1]


def test_it_shows_exactly_what_a_rename_touches(repo):
    listed = {each["path"] for each in repo.json("refs", "TMULA")["refs"] if each["kind"] != "name"}
    made = repo.json("rename", "TMULA", "TFMA", "--dry-run")
    origin = {each["to"]: each["from"] for each in made["moved"]}
    assert listed == {origin.get(path, path) for path in made["edited"]} - set(made["created"])


def test_symbol_takes_any_word(repo):
    found = repo.json("refs", "--symbol", "PIPE_FIX")["refs"]
    assert [(each["path"], each["line"]) for each in found] == [(EVENT, 5), (EVENT, 31)]
    assert "--symbol" in repo.refused("refs", "PIPE_FIX")
