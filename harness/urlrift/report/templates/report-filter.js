// Filters, the heat map's selection, links and keys.
const form = byId("filters");
const heat = byId("heat");
const rows = data.findings.map(row);
const haystacks = [];
let mapped = "any";
let pair = null;

function haystack(n) {
  const { id, title, cause, case: input, verdict, tokens, examples, class: category } = data.findings[n];
  return (haystacks[n] ??= [id, title, cause, input, verdict, tokens, category, ...examples.flat()]
    .join("\n").toLowerCase());
}

function setsApart({ sides }, [a, b]) {
  const splits = mapped === "any" ? Object.values(sides) : [sides[mapped] ?? []];
  return data.differing[mapped][a][b] > 0 && splits.some((side) => side[a] && side[b] && side[a] !== side[b]);
}

function filter() {
  const grades = new FormData(form).getAll("severity");
  const [component, parser, category] = ["component", "parser", "class"].map((id) => byId(id).value);
  const words = byId("search").value.toLowerCase().split(" ").filter(Boolean);
  let shown = 0;
  data.findings.forEach((finding, n) => {
    const matches = grades.includes(finding.severity) &&
      (!component || finding.component === component) &&
      (!parser || finding.parsers.includes(Number(parser))) &&
      (!category || finding.class === category) &&
      (!pair || setsApart(finding, pair)) &&
      words.every((word) => haystack(n).includes(word));
    rows[n].hidden = !matches;
    shown += matches;
  });
  byId("count").textContent = `${shown} of ${rows.length}`;
  byId("nothing").hidden = shown > 0;
  byId("pair").hidden = !pair;
  if (pair) {
    const names = pair.map((n) => data.parsers[n]).join(" ≠ ");
    byId("pair").textContent = `${names} on ${mapped === "any" ? "any component" : mapped} ✕`;
  }
  for (const cell of heat?.querySelectorAll("button") ?? []) {
    cell.ariaPressed = String(pair) === `${cell.dataset.a},${cell.dataset.b}`;
  }
}

function clear() {
  for (const field of form.elements) {
    if (field.type === "checkbox") field.checked = field.defaultChecked;
    else if (field.id && field.tagName !== "BUTTON") field.value = "";
  }
  pair = null;
  filter();
}

function showMap(component) {
  mapped = component;
  heat.replaceChildren(...heatRows(data.differing[component]));
  for (const button of byId("maps").children) button.ariaPressed = button.value === component;
}

function followLink() {
  const n = data.findings.findIndex(({ id }) => `#${encodeURIComponent(id)}` === location.hash);
  if (n < 0) return false;
  if (rows[n].hidden) {
    clear();
    for (const box of form.elements.severity) box.checked ||= box.value === data.findings[n].severity;
    filter();
  }
  rows[n].open = true;
  rows[n].scrollIntoView();
  rows[n].firstChild.focus();
  return true;
}

function moveInMap(event) {
  const step = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
  if (!step) return;
  event.preventDefault();
  const { a, b } = event.target.dataset;
  const at = (n) => heat.querySelector(`[data-a="${+a + n * step[0]}"][data-b="${+b + n * step[1]}"]`);
  (at(1) ?? at(2))?.focus(); // the diagonal has no cells
}

for (const name of ["component", "class"]) {
  const values = [...new Set(data.findings.map((finding) => finding[name]))].filter(Boolean).sort();
  byId(name).append(...values.map((value) => new Option(value, value)));
}
byId("parser").append(...data.parsers.map((name, n) => new Option(name, n)));
byId("findings").append(...rows);
form.oninput = filter;
form.onsubmit = (event) => event.preventDefault();
form.onreset = (event) => (event.preventDefault(), clear());
byId("pair").onclick = () => {
  pair = null;
  filter();
  byId("search").focus();
};

if (heat) {
  showMap("any");
  byId("maps").onclick = ({ target }) => target.value && (showMap(target.value), filter());
  heat.onkeydown = moveInMap;
  heat.addEventListener("focusin", ({ target }) => {
    heat.querySelector('[tabindex="0"]').tabIndex = -1;
    target.tabIndex = 0;
    byId("readout").textContent = `${target.title}.`;
  });
  heat.onclick = ({ target, detail }) => {
    if (!target.dataset.a) return;
    pair = target.ariaPressed === "true" ? null : [+target.dataset.a, +target.dataset.b];
    filter();
    if (pair && detail) byId("pair").scrollIntoView({ block: "nearest" });
  };
}

addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === byId("search")) return;
  event.preventDefault();
  byId("search").focus();
});
// Above the list, the panel's table would push the findings far down.
if (heat && getComputedStyle(document.querySelector("aside")).order !== "0") byId("about").open = false;
addEventListener("hashchange", followLink);
filter();
if (!followLink()) rows.find((one) => !one.hidden)?.setAttribute("open", "");
