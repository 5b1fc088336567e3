// The filters. Beside each choice stands the number of findings that it would list.
const form = byId("filters");
const rows = data.findings.map(row);
const MENUS = ["family", "class", "component", "parser", "other"];
const boxes = [...form.elements.severity];

function chosen() {
  const [family, category, component, ...names] = MENUS.map((id) => byId(id).value);
  const seats = [...new Set(names.filter(Boolean))].map((name) => data.parsers.indexOf(name));
  const grades = boxes.filter((box) => box.checked).map((box) => box.value);
  const words = byId("search").value.toLowerCase().split(" ").filter(Boolean);
  return { family, category, component, seats, grades, words };
}

// With its escapes undone as well, so that a pasted input is found.
const searchable = remembered((finding) => {
  const text = [
    ...["id", "title", "cause", "case", "verdict", "tokens", "class", "impact", "defence", "standing"].map((name) => finding[name]),
    ...(data.families[finding.family] ?? []), ...finding.inputs.flat(), ...finding.cases.map((one) => one.case),
    ...finding.behaviours.flatMap((one) => one.slice(2)), ...seatsIn(namedIn(finding, "")).map((seat) => data.parsers[seat]),
  ].join("\n");
  const bare = text.replace(/\\u\{((?:10|[0-9A-F])?[0-9A-F]{1,4})\}/g, (_, hex) => String.fromCodePoint(parseInt(hex, 16)));
  return (bare === text ? text : `${text}\n${bare}`).toLowerCase();
});

function concerns(finding, component, [a, b]) {
  if (b !== undefined) return has(rivalsOf(finding, component, a), b);
  return a === undefined ? !component || componentsOf(finding).includes(component) : has(namedIn(finding, component), a);
}

// The names of the filters that keep a finding off the list.
function failures(finding, { family, category, component, seats, grades, words }) {
  return Object.entries({
    severity: grades.includes(finding.severity),
    family: !family || finding.family === family,
    class: !category || finding.class === category,
    who: concerns(finding, component, seats),
    search: words.every((word) => searchable(finding).includes(word)),
  }).filter(([, passes]) => !passes).map(([name]) => name);
}

function tally(failed, filter, valuesOf) {
  const counts = new Map();
  data.findings.forEach((finding, n) => {
    if (failed[n].some((name) => name !== filter)) return;
    for (const value of valuesOf(finding)) counts.set(value, (counts.get(value) ?? 0) + 1);
  });
  return counts;
}

function showCounts(failed, { component, seats }) {
  const namesBeside = (menu) => (finding) => {
    const seat = data.parsers.indexOf(byId(menu).value);
    return seatsIn(seat < 0 ? namedIn(finding, component) : rivalsOf(finding, component, seat)).map((one) => data.parsers[one]);
  };
  const counts = {
    family: tally(failed, "family", (finding) => [finding.family]),
    class: tally(failed, "class", (finding) => [finding.class]),
    component: tally(failed, "who", (finding) => componentsOf(finding).filter((one) => concerns(finding, one, seats))),
    parser: tally(failed, "who", namesBeside("other")),
    other: tally(failed, "who", namesBeside("parser")),
  };
  for (const menu of MENUS) {
    const taken = byId({ parser: "other", other: "parser" }[menu])?.value;
    for (const option of [...byId(menu).options].slice(1)) {
      option.text = `${option.dataset.name} (${counts[menu].get(option.value) ?? 0})`;
      option.disabled = option.value === taken;
    }
  }
  const grades = tally(failed, "severity", (finding) => [finding.severity]);
  for (const box of boxes) box.parentNode.querySelector("b").textContent = thousands(grades.get(box.value) ?? 0);
}

// Sets some filters, and leaves the others as they are.
function choose({ severity, ...values }) {
  for (const [id, value] of Object.entries(values)) byId(id).value = value;
  for (const box of severity ? boxes : []) box.checked = severity.includes(box.value);
  filter();
}

const CLEARED = { search: "", ...Object.fromEntries(MENUS.map((id) => [id, ""])) };
const USUAL = boxes.filter((box) => box.defaultChecked).map((box) => box.value);
const offer = (words, label, values) => make("p", "", words, " ", button(label, () => (choose(values), byId("to_findings").focus())));

// A cell counts inputs, and a finding stores its plainest cases. One may show what the other lacks.
function aboutPair({ component, seats }) {
  const [count] = countsOf(component, ...seats);
  const panel = seats.map((seat) => `-p ${data.arguments[seat]}`).join(" ");
  const told = [make("p", "figures", figures(component, seats), " ", button("Clear this pair", () => (choose({ parser: "", other: "" }), byId("search").focus())))];
  if (data.hasOneCaseEach) told.push(make("p", "muted", "This folder stores one case for each finding, so findings that set this pair apart on other cases are missing here."));
  const isShown = data.findings.some((finding) => concerns(finding, component, seats));
  if (isShown && !count) told.push(make("p", "muted", "The findings below are on plainer cases made from the inputs, or on what the map does not count: cosmetic differences and bypasses."));
  if (isShown || !count) return told;
  told.push(make("p", "unexplained", "No stored case of a finding shows this difference. " +
    "Those inputs are counted under the findings for the oddities that they hold, whose plainest cases differ in other ways."));
  const elsewhere = data.findings.filter((finding) => concerns(finding, "", seats)).length;
  if (elsewhere) told.push(offer(`The pair differs in another component under ${counted(elsewhere, "finding")}.`, "Show them", { ...CLEARED, severity: SEVERITIES, parser: data.parsers[seats[0]], other: data.parsers[seats[1]] }));
  if (data.file && data.readsUrls) told.push(make("p", "", "This reads the stored inputs again with these two. The disagreements.jsonl that it writes names the components in which they differ on each:"), command(`urlrift scan ${data.file} ${panel} --raw`));
  return told;
}

function aboutHidden(failed, { words, seats }, shown) {
  const told = [];
  const hidden = failed.filter((names) => names.length && (words.length ? !names.includes("search") : `${names}` === "severity")).length;
  if (!shown) told.push(make("p", "", data.findings.length ? "No finding is listed." : "Nothing was found in the inputs that this run tried."));
  if (hidden && words.length) told.push(offer(`The search also matches ${counted(hidden, "finding")} that other filters hide.`, "Show them", { ...CLEARED, search: byId("search").value, severity: SEVERITIES }));
  else if (hidden && (seats.length || !shown)) told.push(offer(`The choice of severities hides ${counted(hidden, "finding")}.`, "Show them", { severity: SEVERITIES }));
  if (words.length && !shown && !hidden) {
    if (data.isMasked) told.push(make("p", "", "Inputs from files are masked, so search for one by its file and line, as in urls.txt:12."));
    const isPartial = data.findings.some(({ count, inputs: held }) => held.length < count);
    if (isPartial && data.file === "disagreements.jsonl") told.push(make("p", "", "This page holds only some of the inputs. disagreements.jsonl has them all."));
  }
  return told;
}

function filter() {
  const state = chosen();
  const failed = data.findings.map((finding) => failures(finding, state));
  const shown = failed.filter((names) => !names.length).length;
  const pair = state.seats.length === 2 ? state.seats : null;
  rows.forEach((one, n) => {
    one.hidden = failed[n].length > 0;
    const reason = one.firstChild.lastChild;
    if (state.seats.length && !one.hidden) reason.replaceChildren(...why(data.findings[n], state.component, state.seats));
    else if (reason.firstChild) reason.replaceChildren();
  });
  byId("count").textContent = `${thousands(shown)} of ${thousands(rows.length)}`;
  byId("pair").replaceChildren(...(pair ? aboutPair(state) : []));
  byId("unlisted").replaceChildren(...aboutHidden(failed, state, shown));
  showCounts(failed, state);
  if (heat) showMap(state.component, pair);
}

