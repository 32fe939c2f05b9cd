// The address after `#` holds the filters and the chosen cell. Everything is drawn from it.
// Text from the repository is only ever set as text.
const byId = id => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const form = byId("filters");
const FILTERS = ["text", "severity", "status", "rule", "name"];
const NO_FILTERS = Object.fromEntries(FILTERS.map(key => [key, ""]));
const MOST_RANKED = 10;
const PAGE_SIZE = 100;
const byWord = new Map(data.rows.filter(row => row.word).map(row => [row.word, row]));
const titles = new Map(data.columns.map(column => [column.id, column.title]));
const cellKey = (row, column) => JSON.stringify([row, column]);
const links = new Map(); // each cell's link, by its key
const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

function add(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

function readState() {
  const given = new URLSearchParams(location.hash.slice(1));
  return Object.fromEntries([...FILTERS, "row", "column"].map(key => [key, given.get(key) ?? ""]));
}

function address(changes, state = readState()) {
  return "#" + new URLSearchParams(Object.entries({ ...state, ...changes }).filter(([, value]) => value));
}

function addLink(parent, text, changes) {
  return Object.assign(add(parent, "a", text), { href: address(changes) });
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    if (!groups.has(keyOf(item))) groups.set(keyOf(item), []);
    groups.get(keyOf(item)).push(item);
  }
  return groups;
}

function passes(finding, state) {
  const searched = [finding.row, finding.rule, finding.message, ...finding.places.map(place => place.path)];
  const hasText = searched.join("\n").toLowerCase().includes(state.text.trim().toLowerCase());
  const chosen = { severity: finding.severity, status: finding.status, rule: finding.rule, name: finding.row };
  return hasText && Object.entries(chosen).every(([key, value]) => !state[key] || state[key] === value);
}

function drawSource(parent, source, own) {
  add(parent, "div", source.line ? `${source.path}:${source.line}` : source.path, "place");
  if (!source.text) return;
  const code = add(parent, "pre");
  for (const piece of source.text.split(/(\w+)/)) {
    const named = piece === own?.word ? own : byWord.get(piece);
    if (!named || !piece) code.append(piece);
    else addLink(code, piece, { ...NO_FILTERS, row: named.name, column: named.home }).title = "Go to its definition";
  }
}

function drawFinding(parent, finding) {
  const article = add(parent, "article"), head = add(article, "p");
  add(head, "span", `${finding.severity} ${finding.rule}`, `badge ${finding.severity}`);
  for (const tag of [finding.status, finding.fix].filter(Boolean)) add(head, "span", tag, "badge tag");
  addLink(head, `${finding.row} · ${titles.get(finding.column)}`, { row: finding.row, column: finding.column });
  add(article, "p", finding.message);
  for (const place of finding.places) drawSource(article, place);
  if (finding.morePlaces) add(article, "div", `and ${counted(finding.morePlaces, "more place")}`, "place");
}

function drawOverview(findings) {
  const having = test => findings.filter(test).length;
  const errors = having(each => each.severity === "error"), fresh = having(each => each.status === "new");
  byId("totals").textContent =
    `${counted(errors, "error")}, ${counted(findings.length - errors, "warning")}. ` +
    `${fresh} new, ${findings.length - fresh} accepted. ${having(each => each.fix === "fixable")} fixable.`;
  const byRule = groupBy(findings, each => each.rule);
  const harmRank = rule => ["breaks a build", "skips a test", ""].indexOf(rule.harm);
  const rules = data.rules.filter(rule => byRule.has(rule.id));
  rules.sort((a, b) => harmRank(a) - harmRank(b) || byRule.get(b.id).length - byRule.get(a.id).length);
  byId("rules").replaceChildren();
  for (const rule of rules) {
    const item = add(byId("rules"), "li");
    add(item, "b", byRule.get(rule.id).length);
    addLink(item, rule.id, { rule: rule.id });
    if (rule.harm) add(item, "span", rule.harm, "badge tag");
    add(item, "span", rule.what, "what").title = rule.what;
  }
  const byRow = [...groupBy(findings.filter(each => each.row !== data.rows.at(-1).name), each => each.row)];
  byId("worst").replaceChildren();
  for (const [name, found] of byRow.sort((a, b) => b[1].length - a[1].length).slice(0, MOST_RANKED)) {
    const item = add(byId("worst"), "li");
    add(item, "b", found.length);
    addLink(item, name, { name });
  }
}

const cellOf = (row, column) => Object.hasOwn(row.cells, column) ? row.cells[column] : null;

function drawCell(row, column, found, state) {
  const link = links.get(cellKey(row.name, column.id));
  const errors = found.filter(each => each.severity === "error").length;
  const look = errors ? "error" : found.length ? "warning" : cellOf(row, column.id) ? "present" : "absent";
  const said = found.length ? `${counted(errors, "error")}, ${counted(found.length - errors, "warning")}` : look;
  link.className = look;
  link.textContent = { present: "✓", absent: "·", warning: found.length, error: `${found.length}!` }[look];
  link.title = link.ariaLabel = `${row.name} · ${column.title}: ${said}`;
  link.href = address({ row: row.name, column: column.id }, state);
}

function drawMatrix(findings, state) {
  const byCell = groupBy(findings, each => cellKey(each.row, each.column));
  const troubled = new Set(findings.map(each => each.row));
  const isByNameAlone = !state.severity && !state.status && !state.rule;
  for (const row of data.rows) {
    const isNamed = row.name.toLowerCase().includes(state.text.trim().toLowerCase()) && (!state.name || state.name === row.name);
    row.element.hidden = !troubled.has(row.name) && !(isByNameAlone && isNamed && row.word);
    for (const column of data.columns) drawCell(row, column, byCell.get(cellKey(row.name, column.id)) ?? [], state);
  }
  const shown = data.rows.filter(row => row.word && !row.element.hidden).length;
  byId("count").textContent = `${shown} of ${counted(data.rows.length - 1, "instruction")}`;
}

function drawList(findings, from = 0) {
  for (const finding of findings.slice(from, from + PAGE_SIZE)) drawFinding(byId("list"), finding);
  const left = findings.length - from - PAGE_SIZE;
  if (!findings.length) add(byId("list"), "p", "None.");
  if (left <= 0) return;
  const more = add(byId("list"), "button", `Show more (${left} left)`);
  more.onclick = () => {
    more.remove();
    drawList(findings, from + PAGE_SIZE);
  };
}

function drawDetails(findings, state) {
  const details = byId("details"), row = data.rows.find(each => each.name === state.row);
  details.replaceChildren();
  details.scrollTop = 0;
  if (!row || !titles.has(state.column)) return add(details, "p", "Choose a cell to see its findings and source lines.");
  add(details, "h2", `${row.name} · ${titles.get(state.column)}`);
  for (const each of findings) if (each.row === row.name && each.column === state.column) drawFinding(details, each);
  const cell = cellOf(row, state.column);
  const part = cell && cell.total > cell.sources.length ? `: the first ${cell.sources.length} of ${cell.total}` : "";
  add(details, "h3", cell ? `Source${part}` : "No entry here");
  for (const source of cell?.sources ?? []) drawSource(details, source, row);
}

// The matrix is one Tab stop.
function makeTabStop(link) {
  document.querySelector('td a[tabindex="0"]')?.setAttribute("tabindex", -1);
  link?.setAttribute("tabindex", 0);
}

function moveFocus(event) {
  const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
  const cell = event.target.closest("td");
  if (!step || !cell) return;
  event.preventDefault();
  const rows = [...byId("rows").rows].filter(row => !row.hidden);
  const next = rows[rows.indexOf(cell.parentElement) + step[0]]?.cells[cell.cellIndex + step[1]]?.querySelector("a");
  if (!next) return;
  makeTabStop(next);
  next.focus();
  next.scrollIntoView({ block: "nearest", inline: "nearest" });
}

let drawnFilters = null;

function draw() {
  const state = readState(), findings = data.findings.filter(each => passes(each, state));
  const filters = JSON.stringify(FILTERS.map(key => state[key])), hasNewFilters = filters !== drawnFilters;
  const isFirst = drawnFilters === null;
  if (hasNewFilters) {
    drawnFilters = filters;
    for (const key of FILTERS) if (form.elements[key].value !== state[key]) form.elements[key].value = state[key];
    drawOverview(findings);
    drawMatrix(findings, state);
    byId("list").replaceChildren();
    drawList(findings);
  }
  drawDetails(findings, state);
  document.querySelector("td a[aria-current]")?.removeAttribute("aria-current");
  const chosen = links.get(cellKey(state.row, state.column)), isShown = chosen && !chosen.closest("tr").hidden;
  makeTabStop(isShown ? chosen : document.querySelector("tbody tr:not([hidden]) a"));
  chosen?.setAttribute("aria-current", "true");
  if (isShown && (isFirst || !form.contains(document.activeElement))) {
    document.querySelector(".board").scrollIntoView({ block: "nearest" });
    chosen.scrollIntoView({ block: "nearest", inline: "nearest" });
  }
}

function build() {
  document.title = byId("title").textContent = data.title;
  byId("commit").textContent = data.commit;
  for (const rule of data.rules.map(each => each.id).sort()) add(form.elements.rule, "option", rule).value = rule;
  for (const column of data.columns) {
    const head = Object.assign(add(byId("columns"), "th"), { scope: "col", title: column.title });
    add(head, "span", column.title);
  }
  for (const row of data.rows) {
    add(form.elements.name, "option", row.name).value = row.name;
    row.element = add(byId("rows"), "tr");
    add(row.element, "th", row.name).scope = "row";
    for (const column of data.columns) {
      const link = Object.assign(add(add(row.element, "td"), "a"), { tabIndex: -1 });
      Object.assign(link.dataset, { row: row.name, column: column.id });
      links.set(cellKey(row.name, column.id), link);
    }
  }
}

// Typing should not fill the browser's history.
function setFilters(values) {
  history.replaceState(null, "", address(values));
  draw();
}

build();
form.oninput = () => setFilters(Object.fromEntries(new FormData(form)));
form.onreset = () => setFilters(NO_FILTERS);
form.onsubmit = event => event.preventDefault();
byId("rows").onkeydown = moveFocus;
onhashchange = draw;
draw();
