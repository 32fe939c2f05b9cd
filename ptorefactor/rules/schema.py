"""The shape of a rules file. docs/rules-format.md describes every key."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

Regex = Annotated[str, Meta(title="regex")]
SurfaceName = Annotated[str, Meta(title="surface")]
RuleId = Annotated[str, Meta(title="rule")]
Severity = Literal["error", "warning", "off"]
ReaderName = Literal["pattern", "path", "records", "nav", "markdown", "cpp-functions", "cpp-enum", "cmake-list", "runs"]
# The key of a surface that tells each reader what to look for.
READER_KEYS = {"pattern": "pattern", "cpp-enum": "enum", "cpp-functions": "markers", "cmake-list": "variables"}


class Section(Struct, forbid_unknown_fields=True, kw_only=True):
    pass


class Names(Section):
    source: list[SurfaceName] = field(name="from")
    spellings: Literal["all", "exact"] = "all"
    valid: Regex = r"[A-Za-z_]\w*"
    prefix: str = ""
    namespace: str = ""
    namespaces: dict[str, Regex] = {}
    whole_words: Regex = ""


class Surface(Section):
    files: list[str]
    read: ReaderName = "pattern"
    title: str = ""
    exclude: list[str] = []
    match: Regex = ""
    ignore: list[str] = []
    namespace: str = ""
    role: Literal["definition", "registration", "use"] = "registration"
    optional: bool = False
    copies: bool = False
    exact: bool = False
    column: bool = True
    append: bool = False
    mirrors: list[str] = []
    fill: bool = False
    pattern: Regex = ""
    within: Regex = ""
    comments: str = ""
    block: bool = False
    size: Regex | dict[str, Regex] = ""
    key: str = ""
    name: str = ""
    required: list[str] = []
    enum: str = ""
    markers: list[Regex] = []
    variables: list[str] = []
    follow_includes: bool = False
    parallel_to: SurfaceName = ""
    unique: list[str] = []


class Relation(Section):
    rule: str
    each: list[SurfaceName] = []
    among: list[SurfaceName] = field(name="in", default=[])
    unique: list[SurfaceName] = []
    same_order: list[SurfaceName] = []
    only: list[SurfaceName] = []
    namespace: str = ""
    but: list[str] = field(name="except", default=[])
    strip: list[str] = []
    append: list[str] = []
    whole: bool = False
    at: Literal["source", "target"] = "target"
    say: str = ""


class Backend(Section):
    builds: list[str]
    folders: list[str] = []


class Headers(Section):
    entry: str = ""
    api: SurfaceName = ""
    suffix: str = ""
    dispatch: Regex = ""
    library: list[str] = field(default_factory=lambda: ["**"])
    include_dirs: list[str] = []
    backends: dict[str, Backend] = {}
    internal: list[str] = []
    sources: list[str] = []
    own_includes: list[str] = []
    generated: list[str] = []
    attributes: list[Regex] = []
    stand_ins: list[SurfaceName] = []
    forwards: dict[str, str] = {}
    enums: dict[str, SurfaceName] = {}
    called: Regex = ""


class Support(Section):
    table: SurfaceName
    columns: dict[str, str]
    unproven: list[str] = []
    present: dict[str, str] = {}
    absent: list[str] = []


class Languages(Section):
    main: str
    other: str
    suffix: str
    script: Regex = ""
    switch: Regex = ""
    translated: list[str] = []


class Pages(Section):
    surfaces: list[SurfaceName]
    reference: SurfaceName
    figures: SurfaceName = ""
    markers: list[Regex] = []
    sections: dict[str, Regex] = {}


class Links(Section):
    files: list[str]
    exclude: list[str] = []
    cited: list[str] = []


class Site(Section):
    nav: SurfaceName
    generator: str = ""
    published_prefixes: list[str] = []
    published_files: list[str] = []
    writes: Regex = ""


class Runner(Section):
    test: list[str]
    suites: dict[str, str]
    filter: list[str] = []
    platform: list[str] = []
    only_builds: bool = False


class Tests(Section):
    lists: SurfaceName
    runs: SurfaceName = ""
    runners: dict[str, Runner] = {}
    mentions: list[str] = []
    everything: str = ""
    opt_in: list[str] = []
    must_run: dict[str, list[str]] = {}
    backends: dict[str, str] = {}
    generator: str = ""
    golden: list[Regex] = []


class Stem(Section):
    shape: str
    when: Literal["always", "private", "sole-user", "path"] = "always"


class Legacy(Section):
    files: list[str]
    headers: list[str]
    summary: str = ""
    sentences: list[str] = []
    clause: Regex = ""
    joiner: Regex = ""


class Rename(Section):
    exclude: list[str] = []
    stems: list[Stem] = []
    review: list[str] = []
    outside: list[str] = field(default_factory=lambda: ["std"])
    own_packages: list[str] = []
    qualifiers: list[str] = []
    contexts: list[Regex] = []
    legacy: Legacy | None = None


class Exemption(Section):
    rule: RuleId
    reason: Annotated[str, Meta(min_length=1)]
    name: str = ""
    path: str = ""
    target: str = ""


class Rules(Section):
    names: Names
    surfaces: dict[str, Surface]
    format: Literal[1] = 1
    extends: Literal["pto"] | None = None
    detect: list[str] = []
    relations: list[Relation] = []
    headers: Headers | None = None
    support: Support | None = None
    languages: Languages | None = None
    pages: Pages | None = None
    links: Links | None = None
    site: Site | None = None
    tests: Tests | None = None
    repository: bool = False
    measured: list[str] = []
    rename: Rename = field(default_factory=Rename)
    severity: dict[RuleId, Severity] = {}
    exemptions: list[Exemption] = []


class RuleText(Section):
    """The one description of a rule, behind `explain`, the reference and SARIF."""

    severity: Severity
    what: str
    why: str = ""
    bad: str = ""
    good: str = ""
    fix: str = ""
    harm: Literal["breaks a build", "skips a test", ""] = ""


class Loaded(Struct):
    rules: Rules
    catalog: dict[str, RuleText]
    source: str  # the user's own rules file, if there is one
    exemption_lines: list[int]  # in that file
    digest: str

    def severity(self, rule: str) -> Severity:
        return self.rules.severity.get(rule) or self.catalog[rule].severity

    def title(self, surface: str) -> str:
        return self.rules.surfaces[surface].title or surface
