// Chooses as a reader does, by menu and by cell, and gives what the page then lists.
(choices) => {
  const byId = (id) => document.getElementById(id);
  const set = (id, value) => {
    byId(id).value = value;
    byId(id).dispatchEvent(new Event("input", { bubbles: true }));
  };
  const names = [...document.querySelectorAll("#heat [scope=row]")].map((th) => th.textContent);
  return choices.map(({ cell, ...menus }) => {
    for (const id of ["family", "class", "component", "parser", "other", "search"]) byId(id).value = "";
    for (const [id, value] of Object.entries(menus)) set(id, value);
    if (cell) byId("heat").rows[names.indexOf(cell[0]) + 1].cells[names.indexOf(cell[1]) + 1].click();
    const rows = [...document.querySelectorAll(".finding:not([hidden])")];
    return {
      ids: rows.map((row) => row.dataset.id),
      grades: [...document.querySelectorAll(".chip b")].map((count) => +count.textContent),
      offered: Object.keys(menus).flatMap((id) => byId(id).selectedOptions?.[0].text.match(/\((\d+)\)$/)?.[1] ?? []),
      reasons: rows.map((row) => [...row.querySelectorAll(".says b")].map((name) => name.textContent)),
      note: byId("pair").textContent,
    };
  });
}
