"use strict";

function offerThemes() {
    const button = document.getElementById("theme");
    button.hidden = false;
    button.addEventListener("click", () => {
        const root = document.documentElement;
        root.dataset.theme = getComputedStyle(root).colorScheme === "dark" ? "light" : "dark";
    });
}

function offerFiltering(bugs) {
    const filter = document.getElementById("filter");
    const status = document.getElementById("status");
    const apply = () => {
        const words = filter.value.toLowerCase().split(/\s+/);
        let shown = 0;
        for (const bug of bugs) {
            const fits = (!status.value || bug.row.dataset.status === status.value) &&
                words.every(word => bug.text.includes(word));
            bug.row.hidden = bug.card.hidden = !fits;
            shown += fits;
        }
        document.getElementById("shown").textContent = `${shown} of ${bugs.length}`;
    };
    filter.addEventListener("input", apply);
    status.addEventListener("change", apply);
    document.getElementById("controls").hidden = false;
    apply();
}

// Numbers start with the greatest, and text with A.
function offerSorting(table, bugs) {
    const headers = [...table.tHead.rows[0].cells];
    const collator = new Intl.Collator(undefined, {numeric: true});
    headers.forEach((header, column) => header.addEventListener("click", () => {
        const cell = bug => bug.row.cells[column];
        const isNumeric = "sort" in cell(bugs[0]).dataset;
        const before = header.getAttribute("aria-sort");
        const descends = before ? before === "ascending" : isNumeric;
        const compare = isNumeric ? (a, b) => cell(a).dataset.sort - cell(b).dataset.sort
                                  : (a, b) => collator.compare(cell(a).textContent, cell(b).textContent);
        headers.forEach(other => other.removeAttribute("aria-sort"));
        header.setAttribute("aria-sort", descends ? "descending" : "ascending");
        for (const bug of [...bugs].sort((a, b) => descends ? compare(b, a) : compare(a, b))) {
            table.tBodies[0].append(bug.row);
            bug.card.parentNode.append(bug.card);
        }
    }));
}

offerThemes();
const table = document.getElementById("bugs");
if (table) {
    const cards = document.getElementById("cards").children;
    const bugs = [...table.tBodies[0].rows].map((row, i) =>
        ({row, card: cards[i], text: `${row.textContent} ${cards[i].textContent}`.toLowerCase()}));
    offerFiltering(bugs);
    offerSorting(table, bugs);
}
