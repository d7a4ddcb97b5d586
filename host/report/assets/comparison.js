import { folded, thousands } from "./dom.js";

for (const list of document.querySelectorAll(".changed")) {
  const [search, status] = [list.querySelector("input"), list.querySelector("[role=status]")];
  if (!search || !status) continue;
  const queries = [...list.querySelectorAll("article")];
  const texts = queries.map((query) => folded(query.textContent ?? ""));
  search.closest("label")?.removeAttribute("hidden");
  search.addEventListener("input", () => {
    const terms = folded(search.value).split(/\s+/);
    queries.forEach((query, at) => {
      query.hidden = !terms.every((term) => texts[at].includes(term));
    });
    const shown = queries.filter((query) => !query.hidden).length;
    status.textContent = `${thousands(shown)} of the ${thousands(queries.length)} listed`;
  });
}
