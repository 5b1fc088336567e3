// Fills the page, and answers links, keys and the printer.
function fillMenu(id, values, nameOf = (value) => value) {
  for (const value of new Set(values.filter(Boolean))) {
    const option = new Option(nameOf(value), value);
    option.dataset.name = nameOf(value);
    byId(id).append(option);
  }
  if (byId(id).length < 2) byId(id).hidden = true;
}

function followLink() {
  const id = location.hash.slice(1);
  const n = data.findings.findIndex((finding) => finding.id === id);
  byId("unknown").textContent = id && n < 0 ? `This report has no finding “${id.slice(0, 200)}”.` : "";
  if (n < 0) return id && scrollTo(0, 0);
  if (rows[n].hidden) choose({ ...CLEARED, severity: [...USUAL, data.findings[n].severity] });
  unfold(rows[n]);
  rows[n].firstChild.focus({ preventScroll: true });
  rows[n].scrollIntoView();
}

function skip(event) {
  event.preventDefault();
  const target = byId(event.target.hash.slice(1));
  if (target !== byId("to_map")) return target.focus();
  target.open = true;
  filter();
  heat.querySelector('[tabindex="0"]').focus();
}

function choosePair(pair, byPointer) {
  const [parser, other] = `${pair}` === `${chosen().seats}` ? ["", ""] : pair.map((seat) => data.parsers[seat]);
  choose({ parser, other });
  if (parser && byPointer) byId("pair").scrollIntoView({ block: "nearest" });
}

// Paper has no folds. It gets every finding, unless the reader has chosen some.
// Chromium leaves the print medium in the middle of printing, so only what began it may end it.
let printing = null;

function afterPrinting(source) {
  if (printing?.source !== source) return;
  for (const one of printing.opened) one.open = false;
  choose({ severity: printing.grades });
  printing = null;
}

function beforePrinting(source) {
  if (printing) return;
  const { grades } = chosen();
  const choices = MENUS.filter((id) => byId(id).value).map((id) => `${byId(id).ariaLabel}: ${byId(id).selectedOptions[0].dataset.name}`);
  if (byId("search").value) choices.push(`Search: ${byId("search").value}`);
  const isWhole = !choices.length && USUAL.every((one) => grades.includes(one));
  byId("choices").textContent = isWhole ? "" : [`Severity: ${grades.join(", ")}`, ...choices].join(" · ");
  if (isWhole) choose({ severity: SEVERITIES });
  const opened = [];
  for (let closed; (closed = [...document.querySelectorAll("details:not([open], .unprinted)")].filter((one) => !one.closest("[hidden]"))).length;) {
    for (const one of closed) unfold(one), opened.push(one);
  }
  filter();
  printing = { source, opened, grades };
}

fillMenu("family", Object.keys(data.families), (id) => data.families[id][0]);
fillMenu("class", data.findings.map((finding) => finding.class).sort());
fillMenu("component", [...Object.keys(data.map?.differing ?? {}).slice(1), ...data.findings.flatMap(componentsOf)]);
fillMenu("parser", data.isWide ? data.parsers.toSorted() : data.parsers);
fillMenu("other", heat ? [...byId("parser").options].map((option) => option.value) : []);
byId("findings").append(...rows);
form.oninput = filter;
form.onsubmit = (event) => event.preventDefault();
form.onreset = (event) => (event.preventDefault(), choose({ ...CLEARED, severity: USUAL }));
for (const one of document.querySelectorAll(".skip")) one.onclick = skip;
for (const one of document.querySelectorAll("#defences button")) {
  one.onclick = () => (choose({ ...CLEARED, severity: USUAL, family: one.value }), byId("to_findings").focus());
}
if (heat) {
  byId("maps").onclick = ({ target }) => target.value && choose({ component: target.value === "any" ? "" : target.value });
  byId("to_map").ontoggle = filter;
  watchMap(choosePair, () => tell(painted, chosen().seats.length === 2 ? chosen().seats : null));
}
// Above the list, these would push the findings far down.
if (matchMedia("(max-width: 69.99rem)").matches) for (const one of document.querySelectorAll("aside > details")) one.open = false;

addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === byId("search")) return;
  event.preventDefault();
  byId("search").focus();
});
addEventListener("hashchange", followLink);
addEventListener("beforeprint", () => beforePrinting("printer"));
addEventListener("afterprint", () => afterPrinting("printer"));
matchMedia("print").onchange = ({ matches }) => (matches ? beforePrinting : afterPrinting)("medium");
filter();
const listed = rows.filter((one) => !one.hidden);
if (location.hash) followLink();
else if (listed.length && listed.length <= 8) unfold(listed[0]); // of more, a line for each says more
